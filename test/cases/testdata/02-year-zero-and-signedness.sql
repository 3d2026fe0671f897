-- YEAR 0000 is 0, and a YEAR column leaves the signs of the columns behind it alone.

CREATE TABLE cellar (id INT PRIMARY KEY, vintage YEAR, drift INT, label VARCHAR(8), bottles INT UNSIGNED, loss SMALLINT);
INSERT INTO cellar VALUES (1,0,-7,'a',4000000000,-2),(2,1901,-7,'b',4000000000,-2),(3,2155,-7,'c',4000000000,-2);

-- stream
INSERT INTO cellar SELECT id+10,vintage,drift,label,bottles,loss FROM cellar;
-- => cellar c {"id":11,"vintage":0,"drift":-7,"bottles":4000000000,"loss":-2}
-- => cellar c {"id":12,"vintage":1901}
-- => cellar c {"id":13,"vintage":2155}
UPDATE cellar SET vintage=0 WHERE id=3;
-- => cellar u {"id":3,"vintage":0}
