-- Each everyday type, at its limits and at the values where its text changes form.
CREATE DATABASE types;
USE types;
CREATE TABLE numbers (
  id INT PRIMARY KEY,
  c_tiny TINYINT, c_tiny1 TINYINT(1), c_bool BOOLEAN, c_utiny TINYINT UNSIGNED,
  c_small SMALLINT, c_usmall SMALLINT UNSIGNED, c_medium MEDIUMINT, c_umedium MEDIUMINT UNSIGNED,
  c_int INT, c_uint INT UNSIGNED, c_big BIGINT, c_ubig BIGINT UNSIGNED,
  c_bit BIT, c_bit7 BIT(7), c_bit17 BIT(17), c_bit64 BIT(64), c_year YEAR
);
CREATE TABLE fractions (
  id INT AUTO_INCREMENT PRIMARY KEY,
  c_float FLOAT, c_float_md FLOAT(12,3), c_double DOUBLE,
  c_whole DECIMAL, c_money DECIMAL(12,2), c_small DECIMAL(18,12), c_wide DECIMAL(19,0), c_widest DECIMAL(65,30)
);
CREATE TABLE times (
  id INT PRIMARY KEY,
  c_date DATE, c_time TIME, c_time3 TIME(3), c_time6 TIME(6),
  c_dt DATETIME, c_dt2 DATETIME(2), c_dt3 DATETIME(3), c_dt4 DATETIME(4), c_dt6 DATETIME(6),
  c_ts TIMESTAMP NULL, c_ts1 TIMESTAMP(1) NULL, c_ts3 TIMESTAMP(3) NULL, c_ts6 TIMESTAMP(6) NULL
);
-- stream
USE types;
SET sql_mode = '';
INSERT INTO numbers VALUES
  (1, -128, -3, 5, 0, -32768, 0, -8388608, 0, -2147483648, 0, -9223372036854775808, 0, 0, 0, 0, 0, 1901),
  (2, 127, 1, 0, 255, 32767, 65535, 8388607, 16777215, 2147483647, 4294967295, 9223372036854775807, 9223372036854775807,
   1, 127, 65793, 18446744073709551615, 2155),
  (3, 0, 0, 1, 128, -1, 256, 100000, 1000000, 99999999, 100000000, 10000000000000000, 128, 1, 2, 256, 72623859790382856, 2026);
INSERT INTO numbers (id) VALUES (4);
UPDATE numbers SET c_int = c_int DIV 2, c_bit = NULL;
DELETE FROM numbers WHERE id < 3;

INSERT INTO fractions VALUES
  (NULL, 0, 0, 0, 0, 0, 0, 0, 0),
  (NULL, 1.1, 1.1, 1.1, 127, 1.28, 0.000001, 128, 1.5),
  (NULL, -0.001, -0.001, 0.00099, -128, -1.29, 0.0000001, -129, -0.000000000000000000000000000001),
  (NULL, 1e7, 9999999, 9999999.999, 9999999999, 9999999999.99, 999999.999999999999, 9999999999999999999,
   99999999999999999999999999999999999.999999999999999999999999999999),
  (NULL, 3.4028234e38, 16777217, 1.7976931348623157e308, -9999999999, -0.01, -0.00000012, -9223372036854775808,
   -99999999999999999999999999999999999.999999999999999999999999999999),
  (NULL, 1.4e-45, 100, 4.9e-324, 32768, 100, 1, 9223372036854775808, 18446744073709551616),
  (NULL, 2e23, 0.5, 2e23, 1, 0.1, 0.1, 9007199254740993, 0.1),
  (NULL, -0e0, 3, -0e0, 1, 1, 1, 1, 1),
  (NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO fractions
  WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 120)
  SELECT NULL, (RAND(1) - 0.5) * POW(10, i % 60 - 30), RAND(2) * 1e6, IF(i % 2, ROUND(RAND(3) * 1e4, i % 9), RAND(4) * POW(10, i * 5 - 300)),
    (RAND(5) - 0.5) * POW(10, i % 11), (RAND(6) - 0.5) * POW(10, i % 11), (RAND(7) - 0.5) * POW(10, i % 18 - 11),
    (RAND(8) - 0.5) * POW(10, i % 20), (RAND(9) - 0.5) * POW(10, i % 64 - 29)
  FROM n;

INSERT INTO times VALUES
  (1, '2024-02-29', '03:04:05', '03:04:05.120', '03:04:05.000001', '2024-02-29 03:04:05', '2024-02-29 03:04:05.1',
   '2024-02-29 03:04:00', '2024-02-29 03:04:05.1234', '2024-02-29 03:04:05.123456',
   '2024-02-29 03:04:00', '2024-02-29 03:04:05', '2024-02-29 03:04:05.78', '2024-02-29 03:04:05.000010'),
  (2, '1000-01-01', '00:00:00', '23:59:59.999', '23:59:59.999999', '1000-01-01 00:00:00', '1582-10-10 12:00:00.5',
   '1969-12-31 23:59:59.25', '1969-12-31 23:59:59.9995', '1678-01-01 00:00:00.000001',
   '1970-01-01 00:00:01', '1970-01-01 00:00:01.9', '1999-12-31 23:59:59.999', '2000-02-29 00:00:00'),
  (3, '9999-12-31', '838:59:59', '-00:00:00.001', '-838:59:58.999999', '9999-12-31 23:59:59', '2262-04-11 23:47:16.85',
   '2262-04-11 23:47:16.855', '0100-01-01 00:00:00', '9999-12-31 23:59:59.999999',
   '2038-01-19 03:14:07', '2038-01-19 03:14:07.9', '2038-01-19 03:14:07', '2038-01-19 03:14:07.999999'),
  (4, 0, '24:00:00', '24:00:00.001', 0, 0, '2011-00-09', '2011-08-00 04:05:06', '0000-01-01', 0, 0, 0, 0, 0);
INSERT INTO times (id) VALUES (5);
CREATE TABLE times_required (id INT PRIMARY KEY, c_date DATE NOT NULL, c_dt DATETIME NOT NULL, c_dt6 DATETIME(6) NOT NULL, c_ts TIMESTAMP(3) NOT NULL);
INSERT INTO times_required VALUES (1, 0, 0, 0, 0), (2, '2011-00-09', '2011-08-00 04:05:06', '0000-03-04', 0);

CREATE TABLE texts (
  id INT PRIMARY KEY, c_bool BOOLEAN,
  c_char CHAR(8), c_varchar VARCHAR(300), c_latin VARCHAR(20) CHARACTER SET latin1, c_text TEXT, c_long LONGTEXT,
  c_binary BINARY(4), c_varbinary VARBINARY(300), c_blob BLOB,
  c_enum ENUM('new', 'salt, fine', '华为'), c_set SET('a', 'b', 'c'), c_json JSON
);
INSERT INTO texts VALUES
  (1, 0, '', '', '', '', '', '', '', '', 'none of them', '', '{}'),
  (2, 1, 'ab  ', 'quote " backslash \\ slash / <&> tab \t line \n return \r nul \0 sub \Z back \b', 'café €', '华为 🌵 é',
   REPEAT('0123456"🌵', 500), 'a', x'fbff00', x'000102fffefd', 'salt, fine', 'c,a',
   '{"b": [1, 2.5, null, true, "é\\n🌵"], "a": {"quote": "\\""}}'),
  (3, -3, '🌵', CONVERT(x'010c1f7fc280e280a8efbfbd' USING utf8mb4), 'ÿ', 'eight...', 'seven..', x'ffffffff', REPEAT(x'fb', 299), 'x',
   '华为', 'a,b,c', '"text"');
INSERT INTO texts (id) VALUES (4);
UPDATE texts SET c_json = 'null', c_char = 'changed' WHERE id > 1;
DELETE FROM texts;
