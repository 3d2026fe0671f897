-- Labels are what SELECT returns, whatever is in them, and each row is read with the list of its time.

CREATE TABLE stickers (id INT PRIMARY KEY, motif ENUM('salt, fine','baker''s','up\\down','(x)','','🌵'));
INSERT INTO stickers VALUES (1,1),(2,2),(3,3),(4,4),(5,5),(6,6);

-- stream
INSERT INTO stickers SELECT id+10,motif FROM stickers;
-- => stickers c {"motif":"salt, fine"}
-- => stickers c {"motif":"baker's"}
-- => stickers c {"motif":"up\\down"}
-- => stickers c {"motif":"(x)"}
-- => stickers c {"motif":""}
-- => stickers c {"motif":"🌵"}
ALTER TABLE stickers MODIFY motif ENUM('fresh  ','🌵','',"(x)",'up\\down','baker\'s','salt, fine');
INSERT INTO stickers VALUES (21,1),(22,2),(23,5),(24,6),(25,7);
-- => stickers c {"motif":"fresh"}
-- => stickers c {"motif":"🌵"}
-- => stickers c {"motif":"up\\down"}
-- => stickers c {"motif":"baker's"}
-- => stickers c {"motif":"salt, fine"}
