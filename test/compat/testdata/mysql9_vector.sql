CREATE DATABASE mysql9_vector;
USE mysql9_vector;
CREATE TABLE embedding (id INT PRIMARY KEY, c_any VECTOR, c_three VECTOR(3) NOT NULL);
-- stream
USE mysql9_vector;
INSERT INTO embedding VALUES
  (1, STRING_TO_VECTOR('[0.1]'), STRING_TO_VECTOR('[1, -2.5, 0]')),
  (2, NULL, STRING_TO_VECTOR('[3.4e38, 1e-10, 16777217]')),
  (3, x'00000080', x'01000000');
UPDATE embedding SET c_any = STRING_TO_VECTOR('[4, 5]') WHERE id = 2;
DELETE FROM embedding WHERE id = 1;
CREATE TABLE later (id INT PRIMARY KEY, c_two VECTOR(2));
INSERT INTO later VALUES (1, STRING_TO_VECTOR('[1, 2]'));
