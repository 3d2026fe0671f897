-- A JSON NOT NULL column that never got a value is the document null.
-- server: mysql

SET SESSION sql_mode='';
CREATE TABLE drafts (id INT PRIMARY KEY, body JSON NOT NULL, n INT);
INSERT INTO drafts (id,n) VALUES (1,1);

-- stream
SET SESSION sql_mode='';
INSERT INTO drafts (id,n) VALUES (2,2);
-- => drafts c {"body":"null"}
ALTER TABLE drafts ADD extra JSON NOT NULL;
UPDATE drafts SET n=n+1;
-- => drafts u {"id":1,"body":"null","extra":"null"}
-- => drafts u {"id":2,"body":"null","extra":"null"}
SET SESSION sql_mode=DEFAULT;
