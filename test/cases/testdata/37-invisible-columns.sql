-- Invisible columns are published, and a generated invisible primary key is the key.
-- server: mysql

CREATE TABLE masks (id INT PRIMARY KEY, batch INT INVISIBLE DEFAULT 7, tint VARCHAR(9));
INSERT INTO masks VALUES (1,'gold');
SET SESSION sql_generate_invisible_primary_key=ON;
CREATE TABLE echoes (word VARCHAR(9));
SET SESSION sql_generate_invisible_primary_key=DEFAULT;
INSERT INTO echoes VALUES ('hey'),('hey');

-- stream
INSERT INTO masks VALUES (2,'jade');
-- => masks c {"batch":7,"tint":"jade"}
ALTER TABLE masks ALTER tint SET INVISIBLE;
UPDATE masks SET batch=8 WHERE id=1;
-- => masks u {"batch":8,"tint":"gold"}
DELETE FROM echoes ORDER BY my_row_id LIMIT 1;
-- => echoes d {"my_row_id":1}
SET SESSION sql_generate_invisible_primary_key=ON;
CREATE TABLE echoes_late (word VARCHAR(9));
SET SESSION sql_generate_invisible_primary_key=DEFAULT;
INSERT INTO echoes_late VALUES ('ho');
-- => echoes_late c {"my_row_id":1,"word":"ho"}
