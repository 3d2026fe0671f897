SET SESSION sql_mode = 'ANSI,NO_BACKSLASH_ESCAPES';
CREATE TABLE "quays" ("order" REAL, "a""b" REAL(5,2), dir ENUM('in\side','out'));
CREATE TABLE "copy" SELECT * FROM "quays";
RENAME TABLE "quays" TO "piers";
DROP TABLE "piers";
SET SESSION sql_mode = '';

SET SESSION explicit_defaults_for_timestamp = OFF;
CREATE TABLE stamps (a TIMESTAMP, b TIMESTAMP, c TIMESTAMP NULL, d TIMESTAMP DEFAULT '2020-01-01 00:00:00');
CREATE TABLE late_stamps (a TIMESTAMP NULL, b TIMESTAMP(3));
CREATE TABLE updated_stamps (a TIMESTAMP ON UPDATE NOW());
ALTER TABLE late_stamps ADD c TIMESTAMP FIRST, ADD d TIMESTAMP;
SET SESSION explicit_defaults_for_timestamp = ON;
ALTER TABLE stamps ADD e TIMESTAMP, MODIFY a TIMESTAMP;

-- The server reads these UTF-8 bytes as latin1, so each accented letter becomes two characters.
SET NAMES latin1;
CREATE TABLE `é` (`größe` ENUM('groß') DEFAULT 'groß', b VARBINARY(2) DEFAULT 'é');
CREATE TABLE `è` SELECT * FROM `é`;
RENAME TABLE `é` TO `ê`;
DROP TABLE `ê`;
SET NAMES binary;
CREATE TABLE bytes (`größe` ENUM('groß'));
SET NAMES gbk;
ALTER TABLE bytes ADD plain_ascii INT;

-- A label that is sent as bytes is read in its column's character set.
SET NAMES binary;
CREATE TABLE sent_as_bytes (a ENUM('é') CHARSET latin1, b ENUM('é') CHARSET utf8mb4);
SET character_set_connection = latin1;
CREATE TABLE read_as_latin1 (a ENUM('é'));
SET NAMES utf8mb4;
CREATE TABLE padded_bytes (a ENUM(0x41) CHARSET ucs2, b SET(b'1000001') CHARSET utf32);
