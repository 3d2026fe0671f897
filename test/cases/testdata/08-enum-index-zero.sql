-- The invalid value of an ENUM is the empty string, and a label that looks like a number is still a label.

SET SESSION sql_mode='';
CREATE TABLE kites (id INT PRIMARY KEY, shape ENUM('box','delta') NOT NULL, span ENUM('30','2','1'), trim_with SET('tail','bow'));
INSERT INTO kites VALUES (1,'round','30',''),(2,'delta','1','bow,tail');

-- stream
SET SESSION sql_mode='';
INSERT INTO kites VALUES (3,'round','30',''),(4,'box',NULL,NULL);
-- => kites c {"shape":"","span":"30","trim_with":""}
-- => kites c {"shape":"box","span":null,"trim_with":null}
UPDATE kites SET span='2' WHERE id=1;
-- => kites u {"id":1,"shape":"","span":"2"}
SET SESSION sql_mode=DEFAULT;
