-- The calendar is the proleptic Gregorian one from year 1 to 9999, and year 42 is not 2042.

CREATE TABLE relics (id INT PRIMARY KEY, d DATE, dt DATETIME, dt6 DATETIME(6));
INSERT INTO relics VALUES (1,'0001-01-01','0042-06-01 00:00:00','1969-12-31 23:59:59.250000'),
  (2,'1582-10-10','1500-03-01 12:00:00','1601-01-01 00:00:00.000001'),
  (3,'9999-12-31','9999-12-31 23:59:59','9999-12-31 23:59:59.999999');

-- stream
INSERT INTO relics SELECT id+10,d,dt,dt6 FROM relics;
-- => relics c {"d":-719162,"dt":-60828710400000,"dt6":-750000}
-- => relics c {"d":-141432,"dt6":-11644473599999999}
-- => relics c {"d":2932896,"dt":253402300799000,"dt6":253402300799999999}
