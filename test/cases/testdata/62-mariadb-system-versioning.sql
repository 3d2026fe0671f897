-- A system-versioned table's history rows are not published, and neither are a sequence's.
-- server: mariadb

CREATE TABLE tariffs (id INT PRIMARY KEY, rate INT) WITH SYSTEM VERSIONING;
INSERT INTO tariffs VALUES (1,10),(2,20);

-- stream
UPDATE tariffs SET rate=11 WHERE id=1;
-- => tariffs u {"id":1,"rate":11}
DELETE FROM tariffs WHERE id=2;
-- => tariffs d {"id":2,"rate":20}
CREATE SEQUENCE tariff_no START WITH 3 NOCACHE;
INSERT INTO tariffs VALUES (NEXT VALUE FOR tariff_no,30);
-- => tariffs c {"id":3,"rate":30}
