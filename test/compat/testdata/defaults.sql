-- Column defaults in schemas: as SHOW CREATE TABLE spells them, and as a user does.
SET sql_mode = '';
CREATE DATABASE defaults;
CREATE TABLE defaults.shown (
  id INT PRIMARY KEY DEFAULT 7,
  c_bool BOOLEAN DEFAULT TRUE, c_big BIGINT DEFAULT -9007199254740993, c_ubig BIGINT UNSIGNED DEFAULT 5,
  c_float FLOAT DEFAULT 1.1, c_double DOUBLE DEFAULT 1e22, c_decimal DECIMAL(6,2) DEFAULT -1.5,
  c_bit BIT DEFAULT 1, c_bits BIT(9) DEFAULT 5, c_year YEAR DEFAULT 70,
  c_empty VARCHAR(4) DEFAULT '', c_text VARCHAR(20) DEFAULT 'it''s "华为"\n', c_binary BINARY(4) DEFAULT 'ab',
  c_raw VARBINARY(4) DEFAULT x'fffe', c_enum ENUM('a', 'b') DEFAULT 'b', c_set SET('x', 'y') DEFAULT 'y,x',
  c_date DATE DEFAULT '2020-01-02', c_zero_date DATE NOT NULL DEFAULT 0, c_time TIME(2) DEFAULT '01:02:03.5',
  c_dt DATETIME(3) DEFAULT '2020-01-02 03:04:05.6', c_zero_dt DATETIME NOT NULL DEFAULT 0, c_now DATETIME DEFAULT CURRENT_TIMESTAMP,
  c_ts TIMESTAMP(3) NULL DEFAULT '2020-01-02 03:04:05.6', c_zero_ts TIMESTAMP NOT NULL DEFAULT 0,
  c_now_ts TIMESTAMP(6) NOT NULL DEFAULT CURRENT_TIMESTAMP(6), c_now_null TIMESTAMP NULL DEFAULT CURRENT_TIMESTAMP,
  c_null INT DEFAULT NULL, c_expression INT DEFAULT (1 + 2)
);
-- stream
SET sql_mode = '';
USE defaults;
INSERT INTO shown () VALUES ();
CREATE TABLE typed (
  id VARCHAR(9) PRIMARY KEY DEFAULT 'key',
  c_bool BOOLEAN DEFAULT TRUE, c_false BOOLEAN NOT NULL DEFAULT '0', c_tiny TINYINT DEFAULT FALSE,
  c_rounded INT DEFAULT '1.6', c_half INT DEFAULT -2.5, c_plus INT DEFAULT +3, c_spaced SMALLINT UNSIGNED DEFAULT ' 12',
  c_bit_int TINYINT DEFAULT b'1', c_hex_int INT DEFAULT 0x1f, c_ubig BIGINT UNSIGNED NOT NULL DEFAULT 18446744073709551615,
  c_float FLOAT DEFAULT '0.1', c_float_md FLOAT(7,2) DEFAULT 1.1, c_float_p FLOAT(30) DEFAULT 1, c_double DOUBLE DEFAULT -.00001,
  c_decimal DECIMAL(6,2) DEFAULT 1.005, c_true DECIMAL(3,1) DEFAULT TRUE, c_zero DECIMAL(12,8) DEFAULT 0,
  c_widest DECIMAL(40,10) DEFAULT '-123456789012345678901234567890.12345678905',
  c_bit BIT(1) DEFAULT b'0', c_bits BIT(9) DEFAULT b'100000101', c_bits_ten BIT(9) DEFAULT 10, c_bits_hex BIT(8) DEFAULT x'1f',
  c_year YEAR DEFAULT '2024', c_short_year YEAR DEFAULT 69,
  c_char CHAR(4) DEFAULT 'a ', c_number VARCHAR(5) DEFAULT 007, c_word VARCHAR(5) DEFAULT TRUE, c_quoted VARCHAR(9) DEFAULT 'a\'b\\c',
  c_introduced VARCHAR(5) DEFAULT _utf8mb4'x', c_binary BINARY(4) DEFAULT 'ab', c_empty VARBINARY(4) DEFAULT '', c_hex VARBINARY(4) DEFAULT x'4142',
  c_enum ENUM('a,b', 'c') NOT NULL DEFAULT 'c',
  c_date DATE NOT NULL DEFAULT '2020-01-02 00:00:00', c_loose_date DATE DEFAULT '2020-1-2', c_loose_required DATE NOT NULL DEFAULT '20200102',
  c_zero_date DATE DEFAULT '0000-00-00', c_part_zero DATE NOT NULL DEFAULT '2020-00-02',
  c_time TIME DEFAULT '01:02', c_long_time TIME(6) NOT NULL DEFAULT '-100:00:00.000001', c_number_time TIME DEFAULT 0,
  c_dt DATETIME NOT NULL DEFAULT '2020-01-02', c_dt6 DATETIME(6) DEFAULT '1969-12-31 23:59:59.25', c_compact DATETIME DEFAULT 20200102030405,
  c_now DATETIME(6) NOT NULL DEFAULT NOW(6) ON UPDATE NOW(6),
  c_ts TIMESTAMP NOT NULL DEFAULT '2020/1/2 3:4:5', c_ts_day TIMESTAMP(2) NULL DEFAULT '2020-01-02', c_zero_ts TIMESTAMP(3) NOT NULL DEFAULT '0000-00-00 00:00:00'
);
INSERT INTO typed (c_ubig, c_long_time) VALUES (1, '01:00:00');
-- A zero date in a required column takes the column's default.
INSERT INTO typed (id, c_ubig, c_long_time, c_date, c_dt, c_ts) VALUES ('zeros', 1, 0, 0, 0, 0);
