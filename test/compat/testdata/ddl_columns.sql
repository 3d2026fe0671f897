-- How the schema-change topic describes columns: from SHOW CREATE TABLE, and as people write them.
CREATE DATABASE ddl_columns;
CREATE TABLE ddl_columns.shown (
  id BIGINT UNSIGNED AUTO_INCREMENT PRIMARY KEY, flag BOOL DEFAULT TRUE, padded INT(4) ZEROFILL, price DECIMAL(7,2) DEFAULT 1.5,
  ratio FLOAT(7,2), wide DOUBLE, url VARCHAR(9) DEFAULT 'it''s', old CHAR(2) CHARSET utf8mb3, west TEXT CHARSET latin1, raw BINARY(2),
  mask BIT(3) DEFAULT 5, size ENUM('s','m"l') NOT NULL, tags SET('a','b','c'), doc JSON, born YEAR, span TIME(3),
  seen TIMESTAMP(3) DEFAULT NOW(3) ON UPDATE NOW(3), twice INT AS (padded * 2) STORED, later INT DEFAULT (1 + 1) INVISIBLE COMMENT 'x'
) COMMENT 'partitioned' PARTITION BY HASH (id) PARTITIONS 2;
-- stream
USE ddl_columns;
CREATE TABLE numbers (id SERIAL, a INT1, b int2 SIGNED, c MIDDLEINT, d INT3 UNSIGNED, e Integer(11), f INT4, g INT8, h INT(0), i TINYINT(1),
  j INT(4) ZEROFILL, k BOOL, l BOOLEAN, m BIT, n BIT(9), o DEC, p DEC(5), q FIXED(4,1) UNSIGNED, r NUMERIC, s DECIMAL(0),
  t FLOAT, u FLOAT(7), v FLOAT(30), w FLOAT(7,2), x FLOAT4, y FLOAT8, z DOUBLE PRECISION(5,2) UNSIGNED, aa REAL);
CREATE TABLE texts (a CHAR, b CHARACTER(3), c CHARACTER VARYING(3), d CHAR VARYING(3) BINARY, e VARCHARACTER(3), f TEXT(100), g TINYTEXT BINARY,
  h LONG, i LONG VARCHAR, j LONG CHAR VARYING, k LONG VARBINARY, l NCHAR, m NATIONAL CHAR(3), n NATIONAL VARCHAR(3), o NVARCHAR(3) BINARY,
  p NCHAR VARCHAR(3), q NCHAR VARYING(3), r NATIONAL CHARACTER VARYING(2), s BINARY, t VARBINARY(3), u BLOB(10), v VARCHAR(3) CHARACTER SET binary,
  w VARCHAR(2) CHARSET UTF8, x VARCHAR(2) COLLATE utf8_bin, y VARCHAR(2) CHARSET 'latin1' COLLATE latin1_bin, z MEDIUMTEXT, aa LONGBLOB) CHARSET = Utf8mb4;
CREATE TABLE others (a DATE, b TIME, c DATETIME(0), d TIMESTAMP(6) NULL, e YEAR(4), f JSON, g ENUM('a', "b", 'c''d', 'e,f'), h SET('a','b') CHARSET latin1,
  i ENUM('a') BINARY, j GEOMETRY, k POINT, l GEOMCOLLECTION, m MULTIPOLYGON);
CREATE TABLE defaults (a INT DEFAULT -1, b INT DEFAULT +2, c DECIMAL(4,2) DEFAULT -1.50, d DOUBLE DEFAULT 1e3, e VARCHAR(9) DEFAULT 'a' 'b',
  f VARCHAR(9) DEFAULT N'x', g VARCHAR(9) DEFAULT _utf8mb4'y', h VARCHAR(9) DEFAULT "x'y", i INT DEFAULT (1 + 1), j INT DEFAULT NULL,
  k INT AS (a + 1) VIRTUAL, l INT SERIAL DEFAULT VALUE, m VARCHAR(9) DEFAULT 'a\nb', n DECIMAL(3,2) DEFAULT .5, o INT DEFAULT '5',
  p BOOL DEFAULT false, q INT DEFAULT - 3, r BIT(4) DEFAULT b'101', s DATETIME DEFAULT LOCALTIME, t DATETIME ON UPDATE CURRENT_TIMESTAMP,
  u CHAR(2) NOT NULL DEFAULT '', v BINARY(1) DEFAULT x'1F');

-- Debezium rewords a statement: it trims comments, and quotes some names.
/* before */ create table wording (url varchar(9) comment "the link", online bool, vector int, `rank` int) /* after */;
alter table wording add auto int after url, change online offline bool, drop column vector;
create table url (a int /*!80000 , b int */ /*!99999 , c int */) /*!50100 partition by hash (a) */;
/*!40000 ALTER TABLE url DISABLE KEYS */;
create table `a"b` (`x y` int primary key, größe int);
ALTER TABLE shown ADD extra INT;
