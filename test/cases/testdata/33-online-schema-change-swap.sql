-- After a swap in the manner of gh-ost, and one in that of pt-online-schema-change, rows have the new columns.
-- The shadow tables' rows are not published.
-- config: table.include.list=case_33.orchard

CREATE TABLE orchard (id INT PRIMARY KEY, trees INT);
INSERT INTO orchard VALUES (1,10);

-- stream
CREATE /* gh-ost */ TABLE _orchard_gho LIKE orchard;
ALTER /* gh-ost */ TABLE _orchard_gho ADD fruit VARCHAR(9) AFTER id;
INSERT INTO orchard VALUES (2,20);
-- => orchard c {"id":2,"trees":20}
INSERT INTO _orchard_gho (id,trees) SELECT id,trees FROM orchard;
RENAME /* gh-ost */ TABLE orchard TO _orchard_del, _orchard_gho TO orchard;
DROP TABLE _orchard_del;
INSERT INTO orchard VALUES (3,'pear',30);
-- => orchard c {"id":3,"fruit":"pear","trees":30}
CREATE TABLE _orchard_new (id BIGINT PRIMARY KEY, fruit VARCHAR(9));
INSERT INTO _orchard_new SELECT id,fruit FROM orchard;
RENAME TABLE orchard TO _orchard_old, _orchard_new TO orchard;
DROP TABLE _orchard_old;
INSERT INTO orchard VALUES (5000000000,'plum');
-- => orchard c {"id":5000000000,"fruit":"plum"}
