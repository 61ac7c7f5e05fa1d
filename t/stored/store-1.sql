-- The statements that made the folder store-1, with the first release that wrote format 1.
CREATE SCHEMA archive;
CREATE TABLE archive.kinds (
  small smallint NOT NULL, plain int, big bigint, flag bool, single real, ratio float8,
  price numeric(12,2), vast numeric(30,4), free numeric, word text, code varchar(5), raw bytea,
  day date, clock time, moment timestamp, instant timestamptz, span interval, id uuid, doc jsonb,
  list int[], words text[]);
INSERT INTO archive.kinds VALUES
  (1, -2, 9007199254740993, true, 1.5, 'NaN', 12.30, 12345678901234567890.1234, 1.50, 'Ålesund',
   'ab', '\x00ff', '2024-02-29', '23:59:59.5', '1999-12-31 23:59:59.999999',
   '2024-06-01 12:00+02', '1 mon -2 days 3.5 s', 'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11',
   '{"a": [1, null]}', '{1,NULL}', '{"x y",""}');
INSERT INTO archive.kinds (small, free, day, moment) VALUES (2, 'NaN', 'infinity', '-infinity');
CREATE TABLE archive.trips WITH (sort_key = 'port, id', indexes = 'port') AS
  SELECT i AS id, 'p' || i % 7 AS port, i % 3 AS gone, i % 10 AS fare
  FROM generate_series(1, 2100) i;
CREATE INDEX by_fare ON archive.trips USING bloom (fare);
DELETE FROM archive.trips WHERE id % 100 = 0;
ALTER TABLE archive.trips DROP COLUMN gone;
ALTER TABLE archive.trips ADD COLUMN gone text;
ALTER TABLE archive.trips RENAME COLUMN port TO harbour;
ALTER TABLE archive.trips RENAME TO voyages;
INSERT INTO archive.voyages VALUES (0, 'p3', NULL, 'new');
