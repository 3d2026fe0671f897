-- The rows of a prepared XA transaction are published at its commit, even in a later file, and never after its
-- rollback.
-- server: mysql

CREATE TABLE escrow (id INT PRIMARY KEY);
INSERT INTO escrow VALUES (1);

-- stream
XA START 'case_45_a';
INSERT INTO escrow VALUES (2);
XA END 'case_45_a';
XA PREPARE 'case_45_a';
XA ROLLBACK 'case_45_a';
XA START 'case_45_b','branch',7;
INSERT INTO escrow VALUES (3);
XA END 'case_45_b','branch',7;
XA PREPARE 'case_45_b','branch',7;
INSERT INTO escrow VALUES (4);
-- => escrow c {"id":4}
FLUSH BINARY LOGS;
XA COMMIT 'case_45_b','branch',7;
-- => escrow c {"id":3}
XA START 'case_45_c';
INSERT INTO escrow VALUES (5);
XA END 'case_45_c';
XA COMMIT 'case_45_c' ONE PHASE;
-- => escrow c {"id":5}
