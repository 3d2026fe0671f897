-- A FLOAT is the stored number, and not the six digits that SELECT prints.

CREATE TABLE probes (id INT PRIMARY KEY, f FLOAT, scaled FLOAT(20,6), d DOUBLE);
INSERT INTO probes VALUES (1,8388607,712.3456,0.30000000000000004),(2,0.7,-0.000001,1.7976931348623157e308),
  (3,3.1415927,99999.99,2.2250738585072014e-308);

-- stream
INSERT INTO probes SELECT id+10,f,scaled,d FROM probes;
-- => probes c {"id":11,"f":8388607.0,"scaled":712.3455810546875,"d":0.30000000000000004}
-- => probes c {"id":12,"f":0.7,"d":1.7976931348623157E308}
-- => probes c {"id":13,"f":3.1415927,"d":2.2250738585072014E-308}
DELETE FROM probes WHERE id=1;
-- => probes d {"id":1,"f":8388607.0}
