-- A geometry is WKB with the SRID beside it, and does not shift the character sets of later columns.
-- server: mysql

CREATE TABLE buoys (id INT PRIMARY KEY, spot POINT NOT NULL SRID 4326, zone GEOMETRY,
  note VARCHAR(8) CHARACTER SET latin1, memo VARCHAR(8));
INSERT INTO buoys VALUES (1,ST_GeomFromText('POINT(12.5 -140.25)',4326),ST_GeomFromText('POLYGON((0 0,4 0,4 3,0 0))'),'café','café');

-- stream
INSERT INTO buoys SELECT 2,spot,zone,note,memo FROM buoys;
-- => buoys c {"spot":{"x":-140.25,"y":12.5,"wkb":"AQEAAAAAAAAAAIhhwAAAAAAAAClA","srid":4326},"note":"café","memo":"café"}
CREATE TABLE reefs (id INT PRIMARY KEY, spot POINT NOT NULL SRID 3857, parts GEOMCOLLECTION, SPATIAL INDEX (spot));
INSERT INTO reefs VALUES (1,ST_GeomFromText('POINT(7 9)',3857),ST_GeomFromText('GEOMETRYCOLLECTION EMPTY'));
-- => reefs c {"spot":{"x":7.0,"y":9.0,"wkb":"AQEAAAAAAAAAAAAcQAAAAAAAACJA","srid":3857}}
