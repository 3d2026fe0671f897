-- Rare spellings of ALTER TABLE are followed, from any default database.
-- server: mysql

CREATE TABLE hives (id INT PRIMARY KEY, spare INT, frames INT, tags JSON);
INSERT INTO hives VALUES (1,0,8,'[1]');

-- stream
ALTER TABLE hives DROP COLUMN spare CASCADE;
ALTER TABLE hives ALGORITHM=COPY, STATS_SAMPLE_PAGES=DEFAULT, AUTO_INCREMENT 50;
ALTER TABLE hives ADD (queen INT, offset INT), ADD INDEX by_frames USING BTREE (frames DESC) INVISIBLE;
ALTER TABLE hives ADD CONSTRAINT sane CHECK (frames>0) NOT ENFORCED, ADD INDEX by_tag ((CAST(tags AS UNSIGNED ARRAY)));
INSERT INTO hives VALUES (2,9,'[2,3]',1,0);
-- => hives c {"frames":9,"tags":"[2,3]","queen":1,"offset":0}
ALTER TABLE hives;
USE information_schema;
ALTER TABLE case_28 . hives ADD 2nd_queen INT, ALGORITHM=COPY, LOCK=SHARED;
INSERT INTO case_28.hives VALUES (3,9,'[]',1,0,5);
-- => hives c {"id":3,"2nd_queen":5}
USE case_28;
