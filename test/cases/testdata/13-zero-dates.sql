-- A date with a zero part is null, or the epoch if it cannot be null. February 31 stops the connector; under
-- warn it counts as a zero date, and never as a day in March.
-- again: event.converting.failure.handling.mode=warn
-- stops: permits event.converting.failure.handling.mode

SET SESSION sql_mode='ALLOW_INVALID_DATES';
CREATE TABLE permits (id INT PRIMARY KEY, d DATE, d_req DATE NOT NULL DEFAULT '0000-00-00', dt DATETIME(3),
  dt_req DATETIME NOT NULL DEFAULT '0000-00-00 00:00:00', ts TIMESTAMP NULL, ts_req TIMESTAMP NOT NULL DEFAULT 0);
INSERT INTO permits (id,d,dt,ts) VALUES (1,0,0,0),(2,'2011-00-09','2011-08-00 04:05:06',NULL),
  (3,'2011-02-31','2011-04-31 00:00:00',NULL);

-- stream
SET SESSION sql_mode='ALLOW_INVALID_DATES';
INSERT INTO permits (id,d,dt,ts) SELECT id+10,d,dt,ts FROM permits;
-- => permits c {"id":11,"d":null,"d_req":0,"dt":null,"dt_req":0,"ts":null,"ts_req":"1970-01-01T00:00:00Z"}
-- => permits c {"id":12,"d":null,"dt":null}
-- => permits c {"id":13,"d":null,"dt":null}
UPDATE permits SET d='2011-01-01' WHERE id=1;
-- => permits u {"id":1,"d":14975}
SET SESSION sql_mode=DEFAULT;
