-- NULL is null, and not the column's default.

CREATE TABLE pots (id INT PRIMARY KEY, glaze VARCHAR(9) DEFAULT 'matte', firings INT DEFAULT 2,
  made DATETIME DEFAULT CURRENT_TIMESTAMP);
INSERT INTO pots VALUES (1,NULL,NULL,NULL),(2,DEFAULT,DEFAULT,'2020-01-02 03:04:05');

-- stream
INSERT INTO pots VALUES (3,NULL,NULL,NULL);
-- => pots c {"glaze":null,"firings":null,"made":null}
UPDATE pots SET glaze=NULL, firings=NULL WHERE id=2;
-- => pots u {"id":2,"glaze":null,"firings":null}
