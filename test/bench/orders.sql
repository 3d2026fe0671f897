-- The benchmark's table, and fill(n, per, base): n rows with ids from base+1, per rows to a transaction.
CREATE TABLE orders (
  id BIGINT NOT NULL PRIMARY KEY,
  customer_id INT NOT NULL,
  status ENUM('new','paid','shipped','done','cancelled') NOT NULL,
  amount DECIMAL(12,2) NOT NULL,
  quantity SMALLINT NOT NULL,
  email VARCHAR(80) NOT NULL,
  city VARCHAR(40),
  note VARCHAR(255),
  weight DOUBLE,
  ordered_on DATE NOT NULL,
  created_at DATETIME(3) NOT NULL,
  updated_at TIMESTAMP NULL
);
DELIMITER //
CREATE PROCEDURE fill(n INT, per INT, base INT) BEGIN
 DECLARE i INT DEFAULT 0;
 WHILE i<n DO
  INSERT INTO orders WITH RECURSIVE s(k) AS (SELECT base+i+1 UNION ALL SELECT k+1 FROM s WHERE k<base+i+per)
  SELECT k, CRC32(k)%100000, 1+k%5, (CRC32(k+1)%1000000)/100, 1+k%20, CONCAT(LEFT(MD5(k),12),'@example.com'), ELT(1+k%4,'Berlin','上海','São Paulo','Lagos'), IF(k%3=0,NULL,CONCAT('leave at door ',SHA1(k))), (CRC32(k+2)%100000)/1000, '2026-01-01'+INTERVAL k%365 DAY, '2026-01-01 00:00:00'+INTERVAL k*1000 MICROSECOND, FROM_UNIXTIME(1767225600+k) FROM s;
  SET i=i+per;
 END WHILE;
END//
DELIMITER ;
