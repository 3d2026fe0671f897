SET NAMES utf8mb4;

CREATE DATABASE gmall CHARACTER SET utf8mb4;

CREATE TABLE gmall.base_trademark (
  id       BIGINT       NOT NULL AUTO_INCREMENT PRIMARY KEY,
  tm_name  VARCHAR(100) NOT NULL,
  logo_url VARCHAR(200)
);

INSERT INTO gmall.base_trademark (tm_name, logo_url) VALUES ('小米', '/static/xiaomi.png');

-- All that binwire needs here: to read the binlog, to ask where it ends, and to read the
-- captured tables. It writes nothing. A table without a key also needs LOCK TABLES, and a
-- server without GTIDs needs SELECT on performance_schema; see docs/security.md.
CREATE USER binwire IDENTIFIED BY 'example';
GRANT REPLICATION SLAVE, REPLICATION CLIENT ON *.* TO binwire;
GRANT SELECT ON gmall.* TO binwire;
