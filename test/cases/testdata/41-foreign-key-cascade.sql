-- Only MySQL 9 logs what a foreign key does to a child table, so the status names such tables.
-- cascades: eggs
-- status: "cascading_keys":{"case_41.eggs"

CREATE TABLE nests (id INT PRIMARY KEY);
CREATE TABLE eggs (id INT PRIMARY KEY, nest_id INT,
  FOREIGN KEY (nest_id) REFERENCES nests (id) ON DELETE CASCADE ON UPDATE CASCADE);
INSERT INTO nests VALUES (1),(2);
INSERT INTO eggs VALUES (10,1),(20,2);

-- stream
DELETE FROM nests WHERE id=1;
-- => nests d {"id":1}
-- => eggs d {"id":10}
UPDATE nests SET id=3 WHERE id=2;
-- => nests d {"id":2}
-- => nests c {"id":3}
-- => eggs u {"id":20,"nest_id":3}
