-- BIT(1) is a boolean. A wider BIT is little-endian bytes, with all its high bits.

CREATE TABLE panels (id INT PRIMARY KEY, one BIT(1), nine BIT(9), pair BIT(16), wide BIT(64));
INSERT INTO panels VALUES (1,1,0x101,0x1A2B,0x8000000000000001),(2,0,0,0x0100,0x0000010080000000),
  (3,NULL,0x1FF,1,0xFFFFFFFFFFFFFFFF);

-- stream
INSERT INTO panels SELECT id+10,one,nine,pair,wide FROM panels;
-- => panels c {"id":11,"one":true,"nine":"AQE=","pair":"Kxo=","wide":"AQAAAAAAAIA="}
-- => panels c {"id":12,"one":false,"nine":"AAA=","pair":"AAE="}
-- => panels c {"id":13,"one":null,"nine":"/wE=","wide":"//////////8="}
UPDATE panels SET wide=1<<40 WHERE id=1;
-- => panels u {"wide":"AAAAAAABAAA="}
