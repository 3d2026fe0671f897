-- Columns' names ignore case, and tables' names do not.

CREATE TABLE Boats (Id INT PRIMARY KEY, HullColour VARCHAR(9), Spare INT);
CREATE TABLE boats (id INT PRIMARY KEY, oars INT);
INSERT INTO Boats VALUES (1,'red',0);
INSERT INTO boats VALUES (1,2);

-- stream
ALTER TABLE Boats DROP COLUMN SPARE, CHANGE HULLCOLOUR hullcolour VARCHAR(9), ADD masts INT AFTER ID;
INSERT INTO Boats VALUES (2,3,'blue');
-- => Boats c {"Id":2,"masts":3,"hullcolour":"blue"}
INSERT INTO boats VALUES (2,4);
-- => boats c {"id":2,"oars":4}
