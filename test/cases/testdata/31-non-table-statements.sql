-- Statements about accounts, routines, triggers, events, views and upkeep change no table, whatever their bodies
-- say.
-- server: mysql

CREATE TABLE wells (id INT PRIMARY KEY, depth INT);
INSERT INTO wells VALUES (1,10);

-- stream
CREATE USER IF NOT EXISTS 'case_31'@'localhost' IDENTIFIED BY RANDOM PASSWORD ACCOUNT LOCK;
ALTER USER 'case_31'@'localhost' IDENTIFIED BY RANDOM PASSWORD RETAIN CURRENT PASSWORD;
DROP USER 'case_31'@'localhost';
CREATE PROCEDURE shrink() ALTER TABLE wells DROP COLUMN depth;
CREATE TRIGGER IF NOT EXISTS wells_bi BEFORE INSERT ON wells FOR EACH ROW SET NEW.depth=ABS(NEW.depth);
CREATE EVENT sweep ON SCHEDULE EVERY 1 YEAR DISABLE DO DELETE FROM wells;
CREATE VIEW deep AS WITH w AS (SELECT * FROM wells) (SELECT id, RANK() OVER (ORDER BY depth) r FROM w) UNION (SELECT 0,0);
RENAME TABLE deep TO deeper;
ANALYZE TABLE wells UPDATE HISTOGRAM ON depth;
OPTIMIZE TABLE wells;
FLUSH TABLE wells;
INSERT INTO wells VALUES (2,-20);
-- => wells c {"id":2,"depth":20}
