-- A compressed transaction is read like any other.
-- server: mysql

CREATE TABLE bales (id INT PRIMARY KEY, tag BINARY(4), kg DECIMAL(22,2), at TIMESTAMP NULL, doc JSON, pad TEXT);
INSERT INTO bales VALUES (1,0xFE80C100,12345678901234567890.10,FROM_UNIXTIME(1600000000),'[1.0]',REPEAT('hay',400));

-- stream
SET SESSION binlog_transaction_compression=ON;
BEGIN;
INSERT INTO bales SELECT 2,tag,kg,at,doc,pad FROM bales;
UPDATE bales SET kg=-kg WHERE id=2;
DELETE FROM bales WHERE id=1;
COMMIT;
-- => bales c {"id":2,"tag":"/oDBAA==","at":"2020-09-13T12:26:40Z","doc":"[1.0]"}
-- => bales u {"id":2}
-- => bales d {"id":1}
SET SESSION binlog_transaction_compression=DEFAULT;
INSERT INTO bales SELECT 3,tag,kg,at,doc,pad FROM bales;
-- => bales c {"id":3}
