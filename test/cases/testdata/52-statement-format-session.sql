-- Statement-format DML stops the connector if it writes a captured table, but not if it only reads one.
-- config: table.include.list=case_52.bins

CREATE TABLE bins (id INT PRIMARY KEY, n INT);
CREATE TABLE sums (name VARCHAR(9) PRIMARY KEY, total INT);
INSERT INTO bins VALUES (1,1);

-- stream
SET SESSION binlog_format='STATEMENT';
REPLACE INTO sums SELECT 'bins', SUM(n) FROM bins;
SET SESSION binlog_format='ROW';
INSERT INTO bins VALUES (2,2);
-- => bins c {"id":2,"n":2}
SET SESSION binlog_format='STATEMENT';
-- stops: bins statement.events.handling.mode
/* batch job */ UPDATE bins SET n=n+1;
SET SESSION binlog_format=DEFAULT;
