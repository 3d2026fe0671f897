-- Compressed events and COMPRESSED columns are read like plain ones.
-- server: mariadb
-- again: table.include.list=case_61.sagas
-- own server
SET GLOBAL log_bin_compress=ON;

-- set-up
CREATE TABLE sagas (id INT PRIMARY KEY, body TEXT);
CREATE TABLE packed (id INT PRIMARY KEY, body TEXT COMPRESSED, line VARCHAR(400) COMPRESSED);
INSERT INTO sagas VALUES (1,REPEAT('la',400));
INSERT INTO packed VALUES (1,REPEAT('la',400),'short');

-- stream
INSERT INTO sagas VALUES (2,REPEAT('lo',400)),(3,'tiny');
ALTER TABLE sagas ADD verse INT COMMENT 'long enough to be compressed. long enough to be compressed. long enough to be compressed. long enough to be compressed. long enough to be compressed. long enough to be compressed. long enough to be compressed. long enough to be compressed. long enough to be compressed. long enough to be compressed. ';
UPDATE sagas SET verse=1 WHERE id=1;
-- => sagas u {"id":1,"verse":1}
DELETE FROM sagas WHERE id=2;
-- => sagas d {"id":2}
INSERT INTO packed VALUES (2,REPEAT('lo',400),'short');
-- => packed c {"line":"short"}
