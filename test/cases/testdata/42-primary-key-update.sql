-- A change of key is a delete and a create, in the order of the rows, even if only the case of a letter changes.

CREATE TABLE seats (id INT PRIMARY KEY, tag CHAR(1));
CREATE TABLE codes (code VARCHAR(5) /*!80000 COLLATE utf8mb4_0900_ai_ci */ PRIMARY KEY, n INT);
INSERT INTO seats VALUES (1,'a'),(2,'b'),(3,'c');
INSERT INTO codes VALUES ('abc',1);

-- stream
UPDATE seats SET id=id+1 ORDER BY id DESC;
-- => seats d {"id":3}
-- => seats c {"id":4}
-- => seats d {"id":2}
-- => seats c {"id":3}
-- => seats d {"id":1}
-- => seats c {"id":2}
UPDATE codes SET code='ABC';
-- => codes d {"code":"abc"}
-- => codes c {"code":"ABC"}
