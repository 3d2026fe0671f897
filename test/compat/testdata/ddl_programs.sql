-- Statements that binwire follows for its own sake, whose records must still be Debezium's.
CREATE DATABASE ddl_programs;
CREATE TABLE ddl_programs.parent (id INT PRIMARY KEY COMMENT 'first') COMMENT 'whole';
-- stream
USE ddl_programs;
CREATE TABLE child (id INT PRIMARY KEY, parent INT COMMENT 'it''s above', FOREIGN KEY (parent) REFERENCES parent (id) ON DELETE CASCADE);
ALTER TABLE parent COMMENT = 'above';
ALTER TABLE child DROP FOREIGN KEY child_ibfk_1;
CREATE VIEW seen AS SELECT id FROM child;
ALTER VIEW seen AS SELECT id FROM parent;
DROP VIEW seen;
CREATE TABLE _child_new LIKE child;
CREATE TRIGGER pt_osc_ddl_programs_child_del AFTER DELETE ON child FOR EACH ROW DELETE IGNORE FROM _child_new WHERE id = OLD.id;
RENAME TABLE child TO _child_old, _child_new TO child;
DROP TABLE _child_old;
INSERT INTO child VALUES (1, NULL);
