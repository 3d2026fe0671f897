CREATE DATABASE gmall CHARACTER SET utf8mb4;

CREATE TABLE gmall.base_trademark (
  id       BIGINT       NOT NULL AUTO_INCREMENT PRIMARY KEY,
  tm_name  VARCHAR(100) NOT NULL,
  logo_url VARCHAR(200)
);

-- All that binwire needs: to read the binlog, to ask where it ends, and to read the
-- definitions of the captured tables. It writes nothing.
CREATE USER binwire IDENTIFIED BY 'example';
GRANT REPLICATION SLAVE, REPLICATION CLIENT ON *.* TO binwire;
GRANT SELECT ON gmall.* TO binwire;
