-- A partitioned table's rows are like any other's. Exchanging, truncating or dropping a partition has no row
-- events, so it is reported, but never as a truncation of the table.
-- again: skipped.operations=none
-- diverged: rain rain_spare

CREATE TABLE rain (id INT, yr INT, mm INT,
  PRIMARY KEY (id,yr)) PARTITION BY RANGE (yr) (PARTITION p0 VALUES LESS THAN (2010),
  PARTITION p1 VALUES LESS THAN (2020), PARTITION p2 VALUES LESS THAN MAXVALUE);
CREATE TABLE rain_spare (id INT, yr INT, mm INT, PRIMARY KEY (id,yr));
INSERT INTO rain VALUES (1,2005,5),(2,2015,6),(3,2025,7);
INSERT INTO rain_spare VALUES (9,2001,1);

-- stream
INSERT INTO rain VALUES (4,2006,8);
UPDATE rain SET yr=2026 WHERE id=4;
-- => rain d {"id":4,"yr":2006}
-- => rain c {"id":4,"yr":2026}
ALTER TABLE rain REORGANIZE PARTITION p2 INTO (PARTITION p2 VALUES LESS THAN (2030), PARTITION p3 VALUES LESS THAN MAXVALUE);
ALTER TABLE rain EXCHANGE PARTITION p0 WITH TABLE case_39.rain_spare /*!80000 WITHOUT VALIDATION */;
ALTER TABLE rain TRUNCATE PARTITION p1;
ALTER TABLE rain DROP PARTITION p0;
INSERT INTO rain VALUES (5,2031,9);
-- => rain c {"id":5}
