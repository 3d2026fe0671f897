-- A partial update of JSON is published as the whole new document, however many edits it has.
-- server: mysql

CREATE TABLE kits (id INT PRIMARY KEY, rev INT, doc JSON);
INSERT INTO kits VALUES (1,0,JSON_OBJECT('pad',REPEAT('p',300),'state','packed','odd key','abcdef','parts',JSON_ARRAY(1,2,3)));

-- stream
SET SESSION binlog_row_value_options='PARTIAL_JSON';
UPDATE kits SET rev=1, doc=JSON_SET(doc,'$.state','sent');
-- => kits u {"rev":1}
UPDATE kits SET rev=2, doc=JSON_REMOVE(JSON_REPLACE(doc,'$."odd key"','z','$.state','lost'),'$.parts[0]');
-- => kits u {"rev":2}
UPDATE kits SET rev=3;
-- => kits u {"rev":3}
SET SESSION binlog_row_value_options=DEFAULT;
