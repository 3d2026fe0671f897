-- The source block: positions, row numbers and threads, however the rows fall into events.
CREATE DATABASE events;
USE events;
CREATE TABLE parent (id INT PRIMARY KEY, note VARCHAR(600));
CREATE TABLE child (id INT PRIMARY KEY, parent INT, twice INT AS (id * 2), kept INT AS (id + 1) STORED);
CREATE TABLE audit (id INT AUTO_INCREMENT PRIMARY KEY, child INT) ENGINE = MyISAM;
-- stream
USE events;
-- One statement that fills several rows events.
INSERT INTO parent
  WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 40) SELECT i, REPEAT('x', 500 + i) FROM n;
INSERT INTO child (id, parent) VALUES (1, 1), (2, 1), (3, 2);
-- A statement's source.row is left over from the rows event before it.
ALTER TABLE child ADD flag TINYINT NOT NULL DEFAULT 0;
UPDATE parent JOIN child ON child.parent = parent.id SET note = 'joined', flag = 1;
INSERT INTO child (id, parent) VALUES (3, 3), (4, 4) ON DUPLICATE KEY UPDATE flag = 2;
INSERT INTO audit (child) VALUES (1), (2);
BEGIN;
DELETE parent, child FROM parent JOIN child ON child.parent = parent.id WHERE parent.id = 1;
SAVEPOINT half;
DELETE FROM child;
ROLLBACK TO half;
UPDATE parent SET note = NULL WHERE id > 38;
COMMIT;
SET timestamp = 1700000000.5;
INSERT INTO parent VALUES (100, 'from the past');
SET timestamp = DEFAULT;
