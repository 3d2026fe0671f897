-- A snapshot's ranges follow the key's collation, and not the order of its bytes.
-- config: incremental.snapshot.chunk.size=2
-- signalled

CREATE TABLE herbs (name VARCHAR(12) COLLATE utf8mb4_general_ci PRIMARY KEY, n INT);
INSERT INTO herbs VALUES ('',0),('7spice',0),('anise',0),('Basil',0),('chive',0),('Épazote',0),('fennel',0),
  ('Zaatar',0),('_misc',0);

-- stream
UPDATE herbs SET n=1 WHERE name IN ('anise','Épazote','Zaatar');
-- => herbs u {"name":"anise","n":1}
-- => herbs u {"name":"Épazote","n":1}
-- => herbs u {"name":"Zaatar","n":1}
INSERT INTO herbs VALUES ('Dill',1);
-- => herbs c {"name":"Dill"}
DELETE FROM herbs WHERE name='_misc';
-- => herbs d {"name":"_misc"}
