-- A snapshot's ranges follow the numbers of an ENUM or BIT key, and not its text.
-- config: incremental.snapshot.chunk.size=2
-- signalled

CREATE TABLE shirts (size ENUM('small','medium','large'), n INT, PRIMARY KEY (size,n));
CREATE TABLE relays (bank BIT(8), live BIT(1), PRIMARY KEY (bank,live));
INSERT INTO shirts VALUES ('small',1),('small',2),('small',3),('medium',1),('large',1),('large',2);
INSERT INTO relays VALUES (0,0),(0,1),(49,0),(49,1),(200,0),(255,1);

-- stream
INSERT INTO shirts VALUES ('medium',2);
-- => shirts c {"size":"medium","n":2}
DELETE FROM relays WHERE bank=200;
-- => relays d {"bank":"yA==","live":false}
