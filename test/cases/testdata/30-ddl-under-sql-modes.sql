-- DDL is read under the sql_mode that was logged with it.

CREATE TABLE quays (id INT PRIMARY KEY);
INSERT INTO quays VALUES (1);

-- stream
SET SESSION sql_mode='ANSI,NO_BACKSLASH_ESCAPES';
ALTER TABLE "quays" ADD "order" REAL, ADD "dir" ENUM('in\','out');
INSERT INTO "quays" VALUES (2,1.5,1);
-- => quays c {"order":1.5,"dir":"in\\"}
CREATE TABLE "piers" ("id" INT PRIMARY KEY);
INSERT INTO "piers" VALUES (1);
-- => piers c {"id":1}
DROP TABLE "piers";
SET SESSION sql_mode=DEFAULT;
INSERT INTO quays VALUES (3,2.5,'out');
-- => quays c {"order":2.5,"dir":"out"}
