-- A default that is an expression is passed over, and rows have the values that it gave.
-- server: mysql

CREATE TABLE vouchers (id INT PRIMARY KEY, due DATE DEFAULT (CURRENT_DATE + INTERVAL 3 DAY),
  tags JSON DEFAULT (JSON_ARRAY('new')), memo TEXT DEFAULT ('n/a'));
INSERT INTO vouchers (id) VALUES (1);

-- stream
CREATE TABLE stubs (id INT PRIMARY KEY, ref BINARY(16) DEFAULT (UUID_TO_BIN(UUID())), twice INT DEFAULT (id*2),
  seen DATETIME(3) DEFAULT NOW(3) ON UPDATE LOCALTIMESTAMP(3));
INSERT INTO stubs (id) VALUES (4);
-- => stubs c {"id":4,"twice":8}
ALTER TABLE vouchers ALTER memo SET DEFAULT (CONCAT('a)', ',b'));
INSERT INTO vouchers (id) VALUES (2);
-- => vouchers c {"tags":"[\"new\"]","memo":"a),b"}
