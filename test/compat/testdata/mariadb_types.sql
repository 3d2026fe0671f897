-- JSON is plain text in a table that was read from the server, and JSON where its DDL came through the binlog.
CREATE DATABASE mariadb_types;
USE mariadb_types;
CREATE TABLE earlier (id UUID PRIMARY KEY, c_json JSON);
-- stream
USE mariadb_types;
CREATE TABLE later (id INT PRIMARY KEY, c_json JSON, c_uuid UUID DEFAULT '123e4567-e89b-12d3-a456-426614174001');
INSERT INTO earlier VALUES ('123e4567-e89b-12d3-a456-426614174001', '{"b": 1,  "a": [true, "é🌵"]}'), ('00000000-0000-4000-8000-0000000000ff', NULL);
INSERT INTO later VALUES (1, '{"b": 1,  "a": [true, "é🌵"]}', 'FFFFFFFF-FFFF-4FFF-BFFF-FFFFFFFFFFFF');
UPDATE earlier SET id = 'f81d4fae-7dec-11d0-a765-00a0c91e6bf6' WHERE c_json IS NULL;

CREATE TABLE places (spot POINT NOT NULL, PRIMARY KEY (spot(25)));
INSERT INTO places VALUES (POINT(1, 2));
UPDATE places SET spot = POINT(0.5, 1e10);

-- The row is older than the column, so it holds no geometry.
ALTER TABLE places ADD outline GEOMETRY NOT NULL;
UPDATE places SET outline = POINT(3, 4);
