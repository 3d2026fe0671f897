-- DDL is read in its client's character set.

CREATE TABLE coats (id INT PRIMARY KEY);
INSERT INTO coats VALUES (1);

-- stream
SET @ddl='ALTER TABLE coats ADD größe ENUM(''klein'',''groß'')';
SET NAMES latin1;
PREPARE s FROM @ddl;
EXECUTE s;
DEALLOCATE PREPARE s;
SET NAMES utf8mb4;
INSERT INTO coats VALUES (2,'groß');
-- => coats c {"größe":"groß"}
