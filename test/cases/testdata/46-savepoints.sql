-- A savepoint does not end its transaction, whatever its name.

CREATE TABLE moves (id INT PRIMARY KEY);
INSERT INTO moves VALUES (1);

-- stream
BEGIN;
INSERT INTO moves VALUES (2);
SAVEPOINT early;
INSERT INTO moves VALUES (3);
ROLLBACK TO early;
INSERT INTO moves VALUES (4);
SAVEPOINT `commit`;
INSERT INTO moves VALUES (5);
RELEASE SAVEPOINT `commit`;
COMMIT;
-- => moves c {"id":2}
-- => moves c {"id":4}
-- => moves c {"id":5}
