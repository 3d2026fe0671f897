-- A row of 17 MB, which takes several packets, arrives whole. If it is over the producer's limit, the connector
-- stops.
-- again: producer.override.max.request.size=100000000 producer.override.buffer.memory=100000000
-- stops: reels max.request.size

CREATE TABLE reels (id INT PRIMARY KEY, n INT, film LONGBLOB);
INSERT INTO reels VALUES (1,0,REPEAT(x'00FF',8900000));

-- stream
UPDATE reels SET n=1 WHERE id=1;
-- => reels u {"id":1,"n":1}
INSERT INTO reels VALUES (2,0,'short');
-- => reels c {"film":"c2hvcnQ="}
