-- Tagged GTIDs are read at the start and in the stream, and a restart resumes after them.
-- since: 8.4
-- own server

-- set-up
CREATE TABLE flags (id INT PRIMARY KEY);
SET SESSION gtid_next='AUTOMATIC:seeding';
INSERT INTO flags VALUES (1);
SET SESSION gtid_next='AUTOMATIC';

-- stream
SET SESSION gtid_next='AUTOMATIC:repair';
INSERT INTO flags VALUES (2);
-- => flags c {"id":2}
SET SESSION gtid_next='AUTOMATIC';
-- offline
INSERT INTO flags VALUES (3);
-- => flags c {"id":3}
