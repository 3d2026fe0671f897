-- Unsigned integers stay positive from the sign bit up. A BIGINT UNSIGNED that no int64 holds stops the
-- connector, unless its mode is precise.
-- again: bigint.unsigned.handling.mode=precise
-- stops: meters precise

CREATE TABLE meters (id INT PRIMARY KEY, t TINYINT UNSIGNED, s SMALLINT UNSIGNED, m MEDIUMINT UNSIGNED, i INT UNSIGNED,
  b BIGINT UNSIGNED, signed_m MEDIUMINT);
INSERT INTO meters VALUES (1,255,65535,16777215,4294967295,18446744073709551615,-8388608),
  (2,128,32768,8388608,2147483648,9223372036854775808,-1);

-- stream
INSERT INTO meters SELECT id+10,t,s,m,i,b,signed_m FROM meters;
-- => meters c {"id":11,"t":255,"s":65535,"m":16777215,"i":4294967295,"b":"AP//////////","signed_m":-8388608}
-- => meters c {"id":12,"t":128,"s":32768,"m":8388608,"i":2147483648,"b":"AIAAAAAAAAAA","signed_m":-1}
UPDATE meters SET m=m-1, b=b-1 WHERE id=1;
-- => meters u {"id":1,"m":16777214,"b":"AP/////////+"}
DELETE FROM meters WHERE id=2;
-- => meters d {"id":2}
