-- JSON keeps each scalar's type and digits, and its null is not SQL's.
-- server: mysql

CREATE TABLE recipes (id INT PRIMARY KEY, doc JSON);
INSERT INTO recipes VALUES (1,'[2.0, 2, 1e40, 18446744073709551615, -9223372036854775808]'),
  (2,JSON_OBJECT('dose',0.30,'neg',-0.05,'long',12345678901234567890.123456789)),
  (3,JSON_ARRAY(DATE'2019-04-05',TIME'-03:04:05.5',TIMESTAMP'2019-04-05 06:07:08',x'00FF')),(4,'null'),(5,NULL),
  (6,JSON_QUOTE('a<b & "🌵"\n'));

-- stream
INSERT INTO recipes SELECT id+10,doc FROM recipes;
-- => recipes c {"doc":"[2.0,2,10000000000000000303786028427003666890752,18446744073709551615,-9223372036854775808]"}
-- => recipes c {"doc":"{\"neg\":-0.05,\"dose\":0.30,\"long\":12345678901234567890.123456789}"}
-- => recipes c {"doc":"[\"2019-04-05\",\"-03:04:05.5\",\"2019-04-05 06:07:08\",\"AP8=\"]"}
-- => recipes c {"doc":"null"}
-- => recipes c {"doc":null}
-- => recipes c {"doc":"\"a<b & \\\"🌵\\\"\\n\""}
