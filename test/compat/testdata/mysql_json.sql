-- The text of MySQL's binary JSON.
CREATE DATABASE mysql_json;
USE mysql_json;
CREATE TABLE document (id INT PRIMARY KEY, body JSON);
-- stream
USE mysql_json;
INSERT INTO document VALUES
  (1, '[0, -1, 32768, 4294967296, 9223372036854775807, 18446744073709551615, 1.0, 0.001, 1e-4, 1e7, 1.5e300]'),
  (2, '{"long key": {}, "k": [], "\\u0001": "\\u001f\\/\\u007f"}'),
  (3, JSON_OBJECT('d', DATE '2020-01-02', 't', TIME '01:02:03.40', 'dt', TIMESTAMP '2020-01-02 03:04:05', 'n', 1.50, 'b', x'fbff')),
  (4, JSON_ARRAY(REPEAT('y', 70000), 70000, TRUE));
