-- Any name can be captured, and source.table has it unchanged. Two tables are never merged in one topic.
-- again: table.exclude.list=case_36.tide[$]log
-- stops: tide$log case_36.tide_log

CREATE TABLE `tide log` (`key` INT PRIMARY KEY, `high-water %?` INT, `a``b` INT);
CREATE TABLE `tide$log` (id INT PRIMARY KEY);
CREATE TABLE `v1.潮` (`select` INT PRIMARY KEY, `x.y` INT);
INSERT INTO `tide log` VALUES (1,2,3);
INSERT INTO `tide$log` VALUES (1);
INSERT INTO `v1.潮` VALUES (1,2);

-- stream
ALTER TABLE `tide log` CHANGE `a``b` `"c",d` INT;
INSERT INTO `tide log` VALUES (2,3,4);
-- => tide log c {"key":2,"high-water %?":3,"\"c\",d":4}
INSERT INTO `tide$log` VALUES (2);
UPDATE `v1.潮` SET `x.y`=9;
-- => v1.潮 u {"select":1,"x.y":9}
