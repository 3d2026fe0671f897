-- A row that is read late has the definition of its own time, even if its table is gone.

CREATE TABLE frames (id INT PRIMARY KEY, width INT, height INT);
INSERT INTO frames VALUES (1,1,2);

-- stream
-- offline
INSERT INTO frames (id,width,height) VALUES (2,1,2);
-- => frames c {"id":2,"width":1,"height":2}
ALTER TABLE frames MODIFY height INT AFTER id;
INSERT INTO frames (id,width,height) VALUES (3,1,2);
-- => frames c {"id":3,"width":1,"height":2}
ALTER TABLE frames MODIFY height INT AFTER width, ADD depth INT FIRST;
INSERT INTO frames (id,width,height) VALUES (4,1,2);
-- => frames c {"id":4,"width":1,"height":2}
CREATE TABLE brief (id INT PRIMARY KEY, word VARCHAR(5));
INSERT INTO brief VALUES (1,'gone');
-- => brief c {"word":"gone"}
DROP TABLE IF EXISTS never_there, brief;
