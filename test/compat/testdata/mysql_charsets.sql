-- Each character set that Java has too. The server stores ? for what one lacks.
CREATE DATABASE mysql_charsets;
USE mysql_charsets;
CREATE TABLE texts (
  id INT PRIMARY KEY,
  c_ascii TEXT CHARSET ascii, c_big5 TEXT CHARSET big5, c_cp1250 TEXT CHARSET cp1250, c_cp1251 TEXT CHARSET cp1251,
  c_cp1256 TEXT CHARSET cp1256, c_cp1257 TEXT CHARSET cp1257, c_cp850 TEXT CHARSET cp850, c_cp852 TEXT CHARSET cp852,
  c_cp866 TEXT CHARSET cp866, c_cp932 TEXT CHARSET cp932, c_eucjpms TEXT CHARSET eucjpms, c_euckr TEXT CHARSET euckr,
  c_gb18030 TEXT CHARSET gb18030, c_gb2312 TEXT CHARSET gb2312, c_gbk TEXT CHARSET gbk, c_greek TEXT CHARSET greek,
  c_hebrew TEXT CHARSET hebrew, c_koi8r TEXT CHARSET koi8r, c_koi8u TEXT CHARSET koi8u, c_latin1 TEXT CHARSET latin1,
  c_latin2 TEXT CHARSET latin2, c_latin5 TEXT CHARSET latin5, c_latin7 TEXT CHARSET latin7, c_macce TEXT CHARSET macce,
  c_macroman TEXT CHARSET macroman, c_sjis TEXT CHARSET sjis, c_tis620 TEXT CHARSET tis620, c_ucs2 TEXT CHARSET ucs2,
  c_ujis TEXT CHARSET ujis, c_utf16 TEXT CHARSET utf16, c_utf16le TEXT CHARSET utf16le, c_utf32 TEXT CHARSET utf32,
  c_utf8mb3 TEXT CHARSET utf8mb3, c_utf8mb4 TEXT CHARSET utf8mb4
);
-- stream
USE mysql_charsets;
SET sql_mode = '', @t = 'plain éñüß čłőş āų Жя αβΩ שלום سلام ไทย 中文漢字 ひらカナ 한글 🌵';
INSERT INTO texts VALUES (
  1, @t, @t, @t, @t, @t, @t, @t, @t, @t, @t, @t, @t, @t, @t, @t, @t, @t, @t, @t, @t, @t, @t, @t, @t, @t, @t, @t, @t, @t, @t, @t, @t, @t, @t
);
