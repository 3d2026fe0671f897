-- TRUNCATE is reported in the status, or if asked for, published in its place among the rows.
-- again: skipped.operations=none
-- diverged: slates

CREATE TABLE slates (id INT PRIMARY KEY, chalk VARCHAR(9));
INSERT INTO slates VALUES (1,'first'),(2,'first');

-- stream
TRUNCATE slates;
-- again => slates t
INSERT INTO slates VALUES (1,'second'),(3,'second');
truncate table `case_40`.`slates`;
-- again => slates t
INSERT INTO slates VALUES (1,'third');
-- => slates c {"id":1,"chalk":"third"}
