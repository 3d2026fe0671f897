-- DDL as ORMs, migration tools, dumps and GUIs write it.
CREATE DATABASE ddl_tools;
CREATE TABLE ddl_tools.`base_trademark` (
  `id` bigint(20) NOT NULL AUTO_INCREMENT COMMENT '编号',
  `tm_name` varchar(100) CHARACTER SET utf8 COLLATE utf8_general_ci NOT NULL DEFAULT '无' COMMENT '属性值（品牌），如''华为''；',
  `state` enum('上架','下架','待定?') DEFAULT '上架',
  `create_time` datetime(0) NULL DEFAULT CURRENT_TIMESTAMP(0) ON UPDATE CURRENT_TIMESTAMP(0) COMMENT '创建时间',
  PRIMARY KEY (`id`) USING BTREE
) ENGINE = InnoDB AUTO_INCREMENT = 12 COMMENT = '品牌表' ROW_FORMAT = Dynamic;
-- stream
USE ddl_tools;
INSERT INTO base_trademark (tm_name, state) VALUES ('华为', 3);

-- Rails
CREATE TABLE `schema_migrations` (`version` varchar(255) NOT NULL PRIMARY KEY);
CREATE TABLE `users` (`id` bigint NOT NULL AUTO_INCREMENT PRIMARY KEY, `email` varchar(255) DEFAULT '' NOT NULL, `admin` tinyint(1) DEFAULT FALSE NOT NULL, `score` float DEFAULT 0.0, `balance` decimal(10,2) DEFAULT 0.0, `prefs` json, `created_at` datetime(6) DEFAULT CURRENT_TIMESTAMP(6) NOT NULL, UNIQUE INDEX `index_users_on_email` (`email`)) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_0900_ai_ci;
CREATE TABLE `posts` (`id` bigint NOT NULL AUTO_INCREMENT PRIMARY KEY, `user_id` bigint NOT NULL, `body` text, INDEX `index_posts_on_user_id` (`user_id`), CONSTRAINT `fk_rails_5b5ddfd518`
FOREIGN KEY (`user_id`)
  REFERENCES `users` (`id`)
);
ALTER TABLE `users` ADD `name` varchar(40) COMMENT 'shown' AFTER `email`, CHANGE `score` `score` float DEFAULT 1.5 NOT NULL, ADD INDEX `index_users_on_name` (`name`(10)), ALGORITHM = COPY;
ALTER TABLE `users` RENAME INDEX `index_users_on_name` TO `by_name` /*application='Shop'*/;
ALTER TABLE `users` ALTER COLUMN `admin` SET DEFAULT TRUE;
RENAME TABLE `posts` TO `articles`;
ALTER TABLE `articles` DROP FOREIGN KEY `fk_rails_5b5ddfd518`;
INSERT INTO users (email, name, prefs) VALUES ('a@b.c', 'Zoë', '{"a": [1, 2.5]}');
INSERT INTO articles VALUES (1, 1, 'text');
INSERT INTO schema_migrations VALUES ('20240101');

-- Django
CREATE TABLE `polls_question` (`id` bigint AUTO_INCREMENT NOT NULL PRIMARY KEY, `uuid` char(32) NOT NULL UNIQUE, `open` bool NOT NULL, `votes` integer UNSIGNED NOT NULL CHECK (`votes` >= 0), `ratio` double precision NULL, `price` numeric(8, 2) NOT NULL, `at` time(6) NULL, `raw` longblob NULL);
ALTER TABLE `polls_question` ADD COLUMN `note` longtext DEFAULT (_utf8mb4'') NOT NULL;
ALTER TABLE `polls_question` ALTER COLUMN `note` DROP DEFAULT;
ALTER TABLE `polls_question` ADD COLUMN `seen` bool DEFAULT 0 NOT NULL;
ALTER TABLE `polls_question` ADD COLUMN `owner_id` bigint NULL , ADD CONSTRAINT `polls_question_owner_id_fk` FOREIGN KEY (`owner_id`) REFERENCES `users`(`id`);
ALTER TABLE `polls_question` ADD CONSTRAINT `polls_question_uniq` UNIQUE (`uuid`, `votes`);
ALTER TABLE `polls_question` MODIFY `price` numeric(10, 3) NULL;
ALTER TABLE `polls_question` RENAME COLUMN `ratio` TO `share`;
CREATE INDEX `polls_question_votes` ON `polls_question` (`votes` DESC);
INSERT INTO polls_question VALUES (1, 'ab', 1, 4000000000, 0.1, 1.25, '01:02:03.5', x'00ff', 'n', 0, 1);
DROP TABLE `polls_question` CASCADE;

-- Flyway, Liquibase, Hibernate, Laravel and Prisma
CREATE TABLE `ddl_tools`.`flyway_schema_history` (
    `installed_rank` INT NOT NULL,
    `version` VARCHAR(50),
    `installed_on` TIMESTAMP NOT NULL DEFAULT CURRENT_TIMESTAMP,
    `success` BOOL NOT NULL,
    CONSTRAINT `flyway_schema_history_pk` PRIMARY KEY (`installed_rank`)
) ENGINE=InnoDB;
CREATE INDEX `flyway_schema_history_s_idx` ON `ddl_tools`.`flyway_schema_history` (`success`);
INSERT INTO flyway_schema_history (installed_rank, version, success) VALUES (1, '1.0', 1);
/* V2：订单表 */ create table if not exists order_info ( -- 订单
  id bigint unsigned not null comment '主键', # 不是 "注释;
  paid bit not null default b'0', kind enum ('NEW','DONE'), total float(53), primary key (id)
) comment '订单' engine=InnoDB;
alter table order_info add constraint UK_6dotkott2kjsp8vw4d0m25fb7 unique (total);
alter table `order_info` add `deleted_at` timestamp null after `id`, add `by` char(36) not null default '';
ALTER TABLE `order_info` ADD COLUMN `updatedAt` DATETIME(3) NOT NULL DEFAULT CURRENT_TIMESTAMP(3),
    MODIFY `kind` ENUM('NEW', 'DONE') NOT NULL DEFAULT 'NEW';
INSERT INTO order_info (id, paid, total) VALUES (1, 1, 0.1);
CREATE TABLE ddl_tools.DATABASECHANGELOGLOCK (ID INT NOT NULL, `LOCKED` TINYINT(1) NOT NULL, LOCKGRANTED datetime NULL, CONSTRAINT PK_DATABASECHANGELOGLOCK PRIMARY KEY (ID));
INSERT INTO DATABASECHANGELOGLOCK VALUES (1, 0, NULL);

-- A backup by hand
CREATE TABLE order_info_bak ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COMMENT='备份' AS SELECT id, kind FROM order_info;

-- Navicat
SET NAMES utf8;
DROP TABLE IF EXISTS `sku_info`;
CREATE TABLE `sku_info`  (
  `id` bigint(20) UNSIGNED NOT NULL AUTO_INCREMENT COMMENT '库存id(itemID)',
  `price` decimal(10, 0) NULL DEFAULT NULL COMMENT '价格',
  `weight` double(10, 2) NULL DEFAULT 0.00 COMMENT '重量',
  `sku_name` varchar(200) CHARACTER SET utf8 COLLATE utf8_general_ci NULL DEFAULT NULL COMMENT 'sku名称',
  `is_sale` tinyint(3) UNSIGNED ZEROFILL NOT NULL DEFAULT 000 COMMENT '是否销售（1：是 0：否）',
  `create_time` timestamp(0) NULL DEFAULT NULL ON UPDATE CURRENT_TIMESTAMP(0),
  PRIMARY KEY (`id`) USING BTREE,
  INDEX `idx_名称`(`sku_name`) USING BTREE COMMENT '索引',
  FULLTEXT INDEX `words`(`sku_name`) WITH PARSER `ngram`
) ENGINE = InnoDB AUTO_INCREMENT = 36 CHARACTER SET = utf8 COLLATE = utf8_general_ci COMMENT = '库存单元表' ROW_FORMAT = DYNAMIC;
ALTER TABLE `ddl_tools`.`sku_info`
MODIFY COLUMN `price` decimal(16, 2) NULL DEFAULT NULL COMMENT '价格' AFTER `sku_name`,
ADD COLUMN `性别` enum('男','女') CHARACTER SET utf8mb4 NULL DEFAULT '男' COMMENT '新\\列' AFTER `id`,
DROP PRIMARY KEY,
ADD PRIMARY KEY (`id`) USING BTREE;
INSERT INTO sku_info (sku_name, price) VALUES ('小米', 5999);
ALTER TABLE `sku_info` COLLATE = UTF8_BIN, CHARACTER SET = UTF8;
CREATE DATABASE `ddl_tools_collated` COLLATE 'utf8_general_ci';
CREATE TABLE `ddl_tools_collated`.`inherits` (`name` varchar(9));
SET NAMES utf8mb4;

-- mysqldump
/*!40101 SET @OLD_SQL_MODE=@@SQL_MODE, SQL_MODE='NO_AUTO_VALUE_ON_ZERO' */;
/*!40000 DROP DATABASE IF EXISTS `ddl_tools_dump`*/;
CREATE DATABASE /*!32312 IF NOT EXISTS*/ `ddl_tools_dump` /*!40100 DEFAULT CHARACTER SET utf8mb4 COLLATE utf8mb4_0900_ai_ci */ /*!80016 DEFAULT ENCRYPTION='N' */;
USE `ddl_tools_dump`;
CREATE TABLE `log` (
  `id` int NOT NULL,
  `day` date NOT NULL DEFAULT '0000-00-00',
  `sure` enum('yes','?') COLLATE utf8mb4_bin DEFAULT NULL COMMENT '确定？',
  `twice` int GENERATED ALWAYS AS ((`id` * 2)) VIRTUAL,
  `secret` int DEFAULT '7' /*!80023 INVISIBLE */,
  PRIMARY KEY (`id`,`day`),
  KEY `k` (`sure`) /*!80000 INVISIBLE */,
  CONSTRAINT `log_chk_1` CHECK ((`id` > 0)) /*!80016 NOT ENFORCED */
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin COMMENT='日志'
/*!50100 PARTITION BY RANGE (year(`day`))
(PARTITION p0 VALUES LESS THAN (2020) ENGINE = InnoDB,
 PARTITION p1 VALUES LESS THAN MAXVALUE ENGINE = InnoDB) */;
LOCK TABLES `log` WRITE;
/*!40000 ALTER TABLE `log` DISABLE KEYS */;
INSERT INTO `log` (`id`, `day`, `sure`) VALUES (1,'2024-02-29','?');
/*!40000 ALTER TABLE `log` ENABLE KEYS */;
UNLOCK TABLES;
/*!50003 CREATE*/ /*!50017 DEFINER=`root`@`localhost`*/ /*!50003 TRIGGER `log_bi` BEFORE INSERT ON `log` FOR EACH ROW SET NEW.secret = 8 */;
/*!50001 DROP VIEW IF EXISTS `recent`*/;
/*!50001 CREATE ALGORITHM=UNDEFINED */
/*!50013 DEFINER=`root`@`localhost` SQL SECURITY DEFINER */
/*!50001 VIEW `recent` AS select `log`.`id` AS `id` from `log` */;
UPDATE log SET id = 2;
DELETE FROM log;
