CREATE TABLE plain (x CHAR(1));
SET SESSION sql_generate_invisible_primary_key = ON;
CREATE TABLE keyless (word CHAR(3));
INSERT INTO keyless VALUES ('hey');
CREATE TABLE keyless_twin LIKE keyless;
CREATE TABLE still_keyless LIKE plain;
CREATE TABLE keyless_copy SELECT word FROM keyless;
ALTER TABLE keyless DROP PRIMARY KEY, DROP my_row_id, ADD PRIMARY KEY (word);
SET NAMES latin1;
CREATE TABLE `ë` (`ü` INT);

-- A generated key stays the first column, for as long as it has the shape of one.
CREATE TABLE first_key (my_row_id BIGINT UNSIGNED AUTO_INCREMENT INVISIBLE PRIMARY KEY, x INT);
ALTER TABLE first_key ADD a INT FIRST, MODIFY x INT FIRST;
ALTER TABLE first_key ALTER my_row_id SET VISIBLE;
ALTER TABLE first_key ALTER my_row_id SET INVISIBLE;
ALTER TABLE first_key ALTER my_row_id SET VISIBLE, ADD b INT FIRST;
ALTER TABLE first_key ADD c INT FIRST;
CREATE TABLE other_engine (my_row_id BIGINT UNSIGNED AUTO_INCREMENT INVISIBLE PRIMARY KEY, x INT) ENGINE = MyISAM;
ALTER TABLE other_engine ADD a INT FIRST;
CREATE TABLE wider_key (my_row_id BIGINT UNSIGNED AUTO_INCREMENT INVISIBLE, x INT, PRIMARY KEY (my_row_id, x));
ALTER TABLE wider_key ADD a INT FIRST;
CREATE TABLE made_anew (my_row_id BIGINT UNSIGNED AUTO_INCREMENT INVISIBLE PRIMARY KEY, x INT);
ALTER TABLE made_anew DROP PRIMARY KEY, DROP my_row_id, ADD my_row_id INT PRIMARY KEY;
