-- CREATE TABLE ... SELECT gives a definition and its rows in one transaction.

CREATE TABLE seeds (id INT PRIMARY KEY, grams DECIMAL(6,2));
INSERT INTO seeds VALUES (1,1.5),(2,2.5);

-- stream
CREATE TABLE seeds_copy (PRIMARY KEY (id)) AS SELECT id, grams*2 AS doubled FROM seeds;
-- => seeds_copy c {"id":1,"doubled":"ASw="}
-- => seeds_copy c {"id":2,"doubled":"AfQ="}
INSERT INTO seeds_copy VALUES (3,9);
-- => seeds_copy c {"id":3,"doubled":"A4Q="}
