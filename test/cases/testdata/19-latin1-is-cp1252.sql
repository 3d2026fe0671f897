-- MySQL's latin1 is Windows-1252 with its five gaps filled, even where the bytes would be valid UTF-8.

CREATE TABLE menus (id INT PRIMARY KEY, line VARCHAR(30), body TEXT, dish ENUM('crème','soufflé')) CHARACTER SET latin1;
INSERT INTO menus VALUES (1,'€9 “thé” – œuf','Ÿ™ß','soufflé'),(2,_latin1 x'818D9D',_latin1 x'C3A9','crème');

-- stream
INSERT INTO menus SELECT id+10,line,body,dish FROM menus;
-- => menus c {"line":"€9 “thé” – œuf","body":"Ÿ™ß","dish":"soufflé"}
-- => menus c {"line":"\u0081\u008d\u009d","body":"Ã©","dish":"crème"}
UPDATE menus SET line='½ €' WHERE id=1;
-- => menus u {"line":"½ €"}
