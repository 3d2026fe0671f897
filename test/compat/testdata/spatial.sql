-- Every spatial type, with and without an SRID. A variant makes keys of some.
CREATE DATABASE spatial_data;
USE spatial_data;
CREATE TABLE shapes (
  id INT PRIMARY KEY, c_point POINT, c_any GEOMETRY, c_line LINESTRING, c_polygon POLYGON,
  c_points MULTIPOINT, c_lines MULTILINESTRING, c_polygons MULTIPOLYGON, c_collection GEOMETRYCOLLECTION
);
-- stream
USE spatial_data;
INSERT INTO shapes VALUES
  (1, POINT(1, -2.5), POINT(0, 0), ST_GeomFromText('LINESTRING(0 0, 1 1, 2 0)'), ST_GeomFromText('POLYGON((0 0, 4 0, 4 4, 0 0))'),
   ST_GeomFromText('MULTIPOINT(1 1, 2 2)'), ST_GeomFromText('MULTILINESTRING((0 0, 1 1), (2 2, 3 3))'),
   ST_GeomFromText('MULTIPOLYGON(((0 0, 1 0, 1 1, 0 0)))'), ST_GeomFromText('GEOMETRYCOLLECTION(POINT(1 1), LINESTRING(0 0, 1 1))'));
INSERT INTO shapes (id, c_point, c_any, c_collection) VALUES
  (2, ST_GeomFromText('POINT(52.5163 13.3777)', 4326), ST_GeomFromText('LINESTRING(0 0, 1 1)', 3857), ST_GeomFromText('GEOMETRYCOLLECTION EMPTY')),
  (3, POINT(1e300, 0.00001), NULL, NULL),
  (4, NULL, NULL, NULL);
UPDATE shapes SET c_point = NULL, c_any = POINT(7, 7) WHERE id = 1;
DELETE FROM shapes WHERE id = 2;

CREATE TABLE places (spot POINT NOT NULL, outline GEOMETRY NOT NULL, label VARCHAR(9));
INSERT INTO places VALUES (POINT(1, 2), POINT(3, 4), 'first');
UPDATE places SET spot = POINT(0.5, 1e10);
DELETE FROM places;
