-- TINYINT(1) is a number. BOOLEAN is a boolean only if its DDL came through the binlog, as in Debezium.

CREATE TABLE lamps (id INT PRIMARY KEY, lit BOOLEAN, level TINYINT(1), glow TINYINT(1) UNSIGNED);
INSERT INTO lamps VALUES (1,TRUE,0,1),(2,5,-3,200);

-- stream
INSERT INTO lamps VALUES (3,5,-3,200);
-- read => lamps c {"lit":5,"level":-3,"glow":200}
-- followed => lamps c {"lit":true,"level":-3,"glow":200}
CREATE TABLE lamps_late (id INT PRIMARY KEY, lit BOOLEAN, level TINYINT(1), glow TINYINT(1) UNSIGNED);
INSERT INTO lamps_late SELECT * FROM lamps;
-- => lamps_late c {"id":1,"lit":true,"level":0,"glow":1}
-- => lamps_late c {"id":2,"lit":true,"level":-3,"glow":200}
-- => lamps_late c {"id":3,"lit":true}
