-- The hidden hash behind a unique key on TEXT is in the binlog, but not in events.
-- server: mariadb

CREATE TABLE mottos (id INT PRIMARY KEY, phrase TEXT, UNIQUE (phrase));
INSERT INTO mottos VALUES (1,'slow and steady');

-- stream
INSERT INTO mottos VALUES (2,'onward');
-- => mottos c {"phrase":"onward"}
ALTER TABLE mottos ADD votes INT;
UPDATE mottos SET votes=3 WHERE id=1;
-- => mottos u {"phrase":"slow and steady","votes":3}
