-- A TIMESTAMP is its instant, even in the hour that the server's zone repeats. A DATETIME is never shifted, even
-- in the hour that it skips.
-- own server
INSERT INTO mysql.time_zone VALUES (1,'N');
INSERT INTO mysql.time_zone_name VALUES ('America/New_York',1);
INSERT INTO mysql.time_zone_transition_type VALUES (1,0,-18000,0,'EST'),(1,1,-14400,1,'EDT');
INSERT INTO mysql.time_zone_transition VALUES (1,1615705200,1),(1,1636264800,0),(1,1647154800,1),(1,1667714400,0);
SET GLOBAL time_zone='America/New_York';

-- set-up
CREATE TABLE ferries (id INT PRIMARY KEY, left_at TIMESTAMP(3) NULL, planned DATETIME);
SET SESSION time_zone='-04:00';
INSERT INTO ferries VALUES (1,'2021-11-07 01:30:00','2021-03-14 02:15:00');
SET SESSION time_zone='-05:00';
INSERT INTO ferries VALUES (2,'2021-11-07 01:30:00','2021-11-07 01:30:00');
SET SESSION time_zone='+00:00';
INSERT INTO ferries VALUES (3,'1970-01-01 00:00:01','1970-01-01 00:00:00'),(4,'2038-01-19 03:14:07.999',NULL);

-- stream
SET SESSION time_zone='+05:45';
INSERT INTO ferries SELECT id+10,left_at,planned FROM ferries;
-- => ferries c {"left_at":"2021-11-07T05:30:00.000Z","planned":1615688100000}
-- => ferries c {"left_at":"2021-11-07T06:30:00.000Z","planned":1636248600000}
-- => ferries c {"left_at":"1970-01-01T00:00:01.000Z","planned":0}
-- => ferries c {"left_at":"2038-01-19T03:14:07.999Z","planned":null}
UPDATE ferries SET planned='2022-03-13 02:15:00' WHERE id=2;
-- => ferries u {"id":2,"planned":1647137700000}
SET SESSION time_zone=DEFAULT;
