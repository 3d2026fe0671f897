-- Equal rows of a table with no key each have their events. A unique column that may be NULL is no key, and a
-- primary key is used once it is added.

CREATE TABLE drips (ml INT);
CREATE TABLE badges (serial_no INT NULL UNIQUE, tint CHAR(1));
INSERT INTO drips VALUES (5),(5),(5);
INSERT INTO badges VALUES (NULL,'a'),(NULL,'b'),(1,'c');

-- stream
DELETE FROM drips LIMIT 1;
-- => drips d {"ml":5}
UPDATE drips SET ml=6 LIMIT 1;
-- => drips u {"ml":6}
INSERT INTO badges VALUES (NULL,'d');
-- => badges c {"serial_no":null,"tint":"d"}
ALTER TABLE drips ADD PRIMARY KEY (ml);
INSERT INTO drips VALUES (7);
-- => drips c {"ml":7}
