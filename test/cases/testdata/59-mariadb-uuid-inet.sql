-- UUID, INET4 and INET6 are the text that SELECT gives, though the binlog cuts their trailing zero bytes.
-- server: mariadb

CREATE TABLE nodes (id INT PRIMARY KEY, ref UUID, v4 INET4, v6 INET6);
INSERT INTO nodes VALUES (1,'aabbccdd-1122-1344-8566-778899000000','192.0.2.0','2001:db8::'),
  (2,'00000000-0000-0000-0000-000000000000','0.0.0.0','::ffff:192.0.2.9'),
  (3,'01234567-89ab-4cde-9f01-23456789abcd',NULL,'::');

-- stream
INSERT INTO nodes SELECT id+10,ref,v4,v6 FROM nodes;
-- => nodes c {"ref":"aabbccdd-1122-1344-8566-778899000000","v4":"192.0.2.0","v6":"2001:db8::"}
-- => nodes c {"ref":"00000000-0000-0000-0000-000000000000","v4":"0.0.0.0","v6":"::ffff:192.0.2.9"}
-- => nodes c {"ref":"01234567-89ab-4cde-9f01-23456789abcd","v4":null,"v6":"::"}
