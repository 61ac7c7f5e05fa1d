-- Time zones, around their clock changes and beyond the end of their tables.
CREATE TABLE clocks (t timestamp);
INSERT INTO clocks VALUES ('2021-03-14 01:59:59'), ('2021-03-14 02:30'), ('2021-03-14 07:00'),
  ('2021-11-07 01:30'), ('2021-11-07 05:30'), ('2021-11-07 06:30'), ('2021-03-28 02:30'), ('2021-10-31 02:30'),
  ('2011-12-30 12:00'), ('2018-11-04 00:30'), ('1800-01-01'), ('0100-01-01 BC'), ('2100-03-14 02:30'),
  ('2100-11-07 01:30'), ('2500-07-01'), ('infinity'), (NULL);
SELECT z, t, t AT TIME ZONE z, t::timestamptz AT TIME ZONE z, date_trunc('day', t::timestamptz, z)
FROM clocks, (VALUES ('America/New_York'), ('europe/berlin'), ('Pacific/Apia'), ('Australia/Lord_Howe'),
  ('Europe/Dublin'), ('America/Sao_Paulo'), ('Asia/Kathmandu'), ('UTC'), ('PST'), ('cest'), ('UTC+3'),
  ('-05:30'), ('AAA3BBB'), ('<+10>-10<+11>,M10.1.0,M4.1.0/3'), ('Etc/GMT+5')) zones (z);
SELECT t AT TIME ZONE INTERVAL '-08:00', t::timestamptz AT TIME ZONE INTERVAL '05:30' FROM clocks;
SELECT timetz '10:00+02' AT TIME ZONE 'JST', timetz '01:00+02' AT TIME ZONE INTERVAL '-3 hours';
SELECT now() AT TIME ZONE 'Mars/Olympus';
SELECT now() AT TIME ZONE '../../../etc/passwd';
SELECT now() AT TIME ZONE 'Europe/../Europe/Paris';
SELECT now() AT TIME ZONE 'Europe';
SELECT now() AT TIME ZONE 'zone.tab';
SELECT now() AT TIME ZONE INTERVAL '1 day';

SET TimeZone = 'america/new_york';
SHOW TimeZone;
SELECT z, z::date, z::time, z::timetz, z::timestamp, z + '1 day', z + '24 hours', z - interval '1 mon',
  date_trunc('hour', z), date_trunc('week', z), extract(hour FROM z), extract(day FROM z), extract(epoch FROM z),
  extract(timezone FROM z), extract(timezone_hour FROM z), to_char(z, 'HH24 TZ tz OF TZH:TZM'), t::date::timestamptz
FROM (SELECT t, t::timestamptz AS z FROM clocks UNION ALL SELECT t, t AT TIME ZONE 'UTC' FROM clocks) s;
SELECT age(timestamptz '2021-11-08 12:00', timestamptz '2021-03-01 13:00');
SELECT * FROM generate_series(timestamptz '2021-03-13 02:30', '2021-03-16', '1 day');
SELECT to_timestamp('2021-11-07 01:30', 'YYYY-MM-DD HH24:MI');
SET TIME ZONE -7.5;
SHOW TimeZone;
SELECT timestamptz '2021-01-01 00:00Z', to_char(timestamptz '2021-01-01 00:00Z', 'TZ');
SET TIME ZONE INTERVAL '+05:30' HOUR TO MINUTE;
SELECT timestamptz '2021-01-01 00:00Z';
SET TimeZone = 'utc+2';
SELECT timestamptz '2021-01-01 00:00Z';
SET TimeZone = 'Nowhere/Land';
