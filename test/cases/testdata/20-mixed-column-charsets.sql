-- Each column is decoded with its own character set, and a CHAR of over 255 bytes is read whole.

CREATE TABLE signs (id INT PRIMARY KEY, zh VARCHAR(9) CHARSET gbk, ja VARCHAR(9) CHARSET sjis,
  ko VARCHAR(9) CHARSET euckr, ru TEXT CHARSET cp1251, tr VARCHAR(9) CHARSET latin5, u2 CHAR(5) CHARSET ucs2,
  u16 VARCHAR(9) CHARSET utf16, u32 CHAR(5) CHARSET utf32, wide CHAR(100) CHARSET utf8mb4);
INSERT INTO signs VALUES (1,'出口','表ソ','출구','выход','çıkış','門a','🌵b','🌵',REPEAT('🌵',100));

-- stream
INSERT INTO signs SELECT 2,zh,ja,ko,ru,tr,u2,u16,u32,wide FROM signs;
-- => signs c {"zh":"出口","ja":"表ソ","ko":"출구","ru":"выход","tr":"çıkış","u2":"門a","u16":"🌵b","u32":"🌵"}
UPDATE signs SET zh='入口', wide='x' WHERE id=1;
-- => signs u {"zh":"入口","wide":"x"}
