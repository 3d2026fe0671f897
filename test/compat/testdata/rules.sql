-- Columns for masks, keys, converters, comments and adjusted names. The variants pick them by name.
CREATE DATABASE rules;
USE rules;
CREATE TABLE person (
  id INT PRIMARY KEY COMMENT 'the "key", it''s\n', region CHAR(2) NOT NULL DEFAULT 'eu', code VARCHAR(9),
  stars VARCHAR(20) COMMENT 'naïve 华为', stars_required TEXT NOT NULL, stars_enum ENUM('a', 'b'), stars_none CHAR(3),
  hash1 TEXT, hash1_short VARCHAR(10), hash2 TEXT, hash2_short CHAR(12), hash2_latin VARCHAR(99) CHARACTER SET latin1, hash2_set SET('a', 'b', 'c'),
  md5 TEXT, sha1 TEXT, sha3 TEXT, sha512 LONGTEXT
) COMMENT 'people';
-- stream
USE rules;
INSERT INTO person VALUES
  (1, 'eu', 'x', 'secret', 'secret', 'a', 'abc', 'secret', 'secret', 'secret', 'secret', 'café', 'a,c', 'm', 's', 't', 'u'),
  (2, 'us', NULL, NULL, '', NULL, NULL, 'nul \0 é 华 🌵', '', 'nul \0 é 华 🌵', '', NULL, '', NULL, NULL, NULL, REPEAT('long 🌵', 9000));
UPDATE person SET stars = 'other', code = 'y' WHERE id = 2;
UPDATE person SET id = 3 WHERE id = 1;
DELETE FROM person WHERE id = 3;
ALTER TABLE person ADD note INT COMMENT 'it''s \'new\'';
UPDATE person SET note = 1;

CREATE TABLE `odd_na-me` (`1st` INT PRIMARY KEY, `a b` INT, `a.b.c` INT, under_score INT, `é` INT, `ő华` INT, `$$$` INT) COMMENT 'odd';
INSERT INTO `odd_na-me` VALUES (1, 2, 3, 4, 5, 6, 7);
UPDATE `odd_na-me` SET `1st` = 2;

CREATE TABLE converted (
  id INT PRIMARY KEY, tiny1 TINYINT(1) DEFAULT 2, tiny4 TINYINT(4), tiny_unsigned TINYINT(1) UNSIGNED NOT NULL DEFAULT 0, unchecked TINYINT,
  sink_bool BOOLEAN DEFAULT TRUE, sink_bool_int INT, sink_real DOUBLE DEFAULT 1.5, sink_real_float FLOAT, sink_real_decimal DECIMAL(9,3),
  sink_single DOUBLE, sink_string VARCHAR(9) DEFAULT 'x', sink_string_ascii TEXT CHARACTER SET ascii
);
INSERT INTO converted VALUES
  (1, 1, 1, 1, 1, 1, 1, 0.1, 0.1, 0.1, 0.1, 'é🌵', 'a'), (2, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, '', ''), (3, -3, 5, 7, -1, -3, 9, 1e300, -2, -7.125, 1e30, 'b', 'c');
INSERT INTO converted (id) VALUES (4);

-- Debezium gives the first value of a nullable column the fallback, whatever it is.
SET sql_mode = '';
CREATE TABLE zeros (
  id INT PRIMARY KEY, c_date DATE, c_dt DATETIME NOT NULL, c_dt6 DATETIME(6) NOT NULL DEFAULT '2020-01-02 03:04:05', c_ts TIMESTAMP(3) NULL,
  own DATE NOT NULL, none_date DATE NOT NULL, none_dt DATETIME(3) NOT NULL DEFAULT '2020-01-02 03:04:05', none_ts TIMESTAMP NOT NULL DEFAULT 0
);
INSERT INTO zeros VALUES
  (1, NULL, 0, 0, NULL, 0, 0, 0, '2001-02-03 04:05:06'),
  (2, '2024-02-29', '2024-02-29 03:04:05', '1969-12-31 23:59:59.5', '2024-02-29 03:04:05.78', '1969-07-20', '2024-02-29', '2024-02-29 03:04:05.12', 0),
  (3, '2011-00-09', '2011-08-00', 0, 0, 0, 0, 0, '2024-02-29 03:04:00');
