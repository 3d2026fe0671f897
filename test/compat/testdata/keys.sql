-- Keys, their partitions, tombstones, key changes, and tables without a key.
CREATE DATABASE `keys`;
USE `keys`;
CREATE TABLE item (id BIGINT PRIMARY KEY, name VARCHAR(20) NOT NULL, stock INT);
CREATE TABLE keyless (id INT, note TEXT);
CREATE TABLE by_unique (note TEXT, loose INT, id CHAR(4) NOT NULL, UNIQUE KEY (id));
INSERT INTO item VALUES (0, 'there before', 1);
-- stream
USE `keys`;
INSERT INTO item
  WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 30) SELECT i, CONCAT('item ', i), i FROM n;
UPDATE item SET stock = NULL WHERE id < 3;
UPDATE item SET id = id + 100, stock = 0 WHERE id BETWEEN 3 AND 8;
REPLACE INTO item VALUES (9, 'replaced', 9);
BEGIN;
DELETE FROM item WHERE id IN (0, 10);
INSERT INTO keyless VALUES (1, 'one'), (1, 'one'), (NULL, NULL);
INSERT INTO item VALUES (10, 'again', 1);
UPDATE keyless SET id = 2 WHERE id = 1;
COMMIT;
BEGIN;
INSERT INTO item VALUES (999, 'undone', 1);
ROLLBACK;
DELETE FROM keyless WHERE id IS NULL;
TRUNCATE keyless;
TRUNCATE TABLE item;

FLUSH BINARY LOGS;
INSERT INTO by_unique VALUES ('a', NULL, '华为');
UPDATE by_unique SET id = 'x';

-- The key's order is not the table's, and its headers hold every kind of value.
CREATE TABLE `every "type" é` (
  `naïve "name"` VARCHAR(20), id INT, c_tiny DECIMAL(20,10), c_money DECIMAL(10,2), c_binary VARBINARY(9), c_float FLOAT, c_double DOUBLE,
  c_date DATE, c_time TIME(3), c_dt DATETIME(6), c_ts TIMESTAMP(3), c_bits BIT(10), c_bool BOOLEAN, c_ubig BIGINT UNSIGNED, c_enum ENUM('a', 'b'),
  PRIMARY KEY (id, `naïve "name"`, c_money, c_tiny, c_binary, c_float, c_double, c_date, c_time, c_dt, c_ts, c_bits, c_bool, c_ubig, c_enum)
);
INSERT INTO `every "type" é` VALUES
  (' a"b\\c\n🌵/\Z', 1, 0.0000000001, 0, x'fbff', 1e10, 1e-5, '2020-01-02', '01:02:03.4', '2020-01-02 03:04:05.678912', '2020-01-02 03:04:05.1', 513, 1, 5, 'b'),
  ('', 2, -12.5, -1.5, '', 0.1, 100, '1969-07-20', '00:00:00', '2020-01-02 00:00:00', '2020-01-02 00:00:00', 0, 0, 0, 'a');
UPDATE `every "type" é` SET id = id + 10;
DELETE FROM `every "type" é`;
