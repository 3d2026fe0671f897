-- A synonym of a type is that type: SERIAL and ZEROFILL are unsigned, FLOAT(30) is a double, and text in the
-- character set binary is bytes.

CREATE TABLE anchor (id INT PRIMARY KEY);
INSERT INTO anchor VALUES (1);

-- stream
CREATE TABLE synonyms (id SERIAL, a INT1, b MIDDLEINT, c INT8, d FIXED(5,1), e FLOAT(30), f DOUBLE PRECISION,
  g LONG VARCHAR, h LONG VARBINARY, i NATIONAL CHAR VARYING(4), j INT(4) ZEROFILL, k VARCHAR(4) CHARACTER SET binary,
  l CHAR(3) BYTE, m VARCHAR(4) BINARY, n CHAR(3) ASCII, o TEXT(100));
INSERT INTO synonyms VALUES (1,-1,-2,-3,4.5,0.1,0.2,'é',0xFF00,'ñ',4000000000,0xFE,0x01,'Ab','é','t');
-- => synonyms c {"a":-1,"b":-2,"c":-3,"d":"LQ==","e":0.1,"f":0.2,"g":"é","h":"/wA=","i":"ñ","j":4000000000,"k":"/g==","l":"AQAA","m":"Ab","n":"é","o":"t"}
