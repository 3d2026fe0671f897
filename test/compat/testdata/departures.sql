-- Values that binwire publishes as Debezium does only when given Debezium's own options.
CREATE DATABASE departures;
-- stream
USE departures;
SET sql_mode = '';
CREATE TABLE nulls (
  id INT DEFAULT 9, c_text VARCHAR(9) DEFAULT 'matte', c_decimal DECIMAL(4,1) DEFAULT 2,
  c_now DATETIME DEFAULT CURRENT_TIMESTAMP, c_date DATE DEFAULT '2020-01-02'
);
INSERT INTO nulls VALUES (NULL, NULL, NULL, NULL, NULL), (1, 'gloss', 1, 0, 0);
UPDATE nulls SET id = 2 WHERE id IS NULL;
CREATE TABLE beyond_signed (id BIGINT UNSIGNED PRIMARY KEY);
INSERT INTO beyond_signed VALUES (9223372036854775808), (18446744073709551615);
CREATE TABLE early_years (id INT PRIMARY KEY, c_date DATE DEFAULT '0001-01-01', c_dt DATETIME(6), c_year YEAR DEFAULT 0);
INSERT INTO early_years VALUES (1, '0001-01-01', '0069-12-31 23:59:59.5', 2000), (2, '0070-01-01', '0096-02-29', 1999), (3, '0099-12-31', '0100-01-01', 1901);
