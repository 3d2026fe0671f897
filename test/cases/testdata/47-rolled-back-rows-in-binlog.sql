-- Once a MyISAM table is written, rows that ROLLBACK TO undoes stay in the binlog. They are not published.
-- server: mariadb

CREATE TABLE bids (id INT PRIMARY KEY);
CREATE TABLE bid_trace (id INT PRIMARY KEY) ENGINE=MyISAM;
INSERT INTO bids VALUES (1);

-- stream
BEGIN;
INSERT INTO bids VALUES (2);
SAVEPOINT attempt;
INSERT INTO bids VALUES (3);
INSERT INTO bid_trace VALUES (3);
-- => bid_trace c {"id":3}
ROLLBACK TO SAVEPOINT attempt;
INSERT INTO bids VALUES (4);
COMMIT;
-- => bids c {"id":2}
-- => bids c {"id":4}
