-- A row image that lacks columns stops the connector, though only one session's setting asks for it.

CREATE TABLE scrolls (id INT PRIMARY KEY, title VARCHAR(9), copies INT DEFAULT 4, body TEXT);
INSERT INTO scrolls VALUES (1,'one',1,'text one'),(2,'two',2,'text two');

-- stream
-- stops: scrolls binlog_row_image
SET SESSION binlog_row_image='NOBLOB';
UPDATE scrolls SET copies=5 WHERE id=1;
SET SESSION binlog_row_image='MINIMAL';
UPDATE scrolls SET title=NULL WHERE id=1;
INSERT INTO scrolls (id) VALUES (3);
DELETE FROM scrolls WHERE id=2;
SET SESSION binlog_row_image=DEFAULT;
