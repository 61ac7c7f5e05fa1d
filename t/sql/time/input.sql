-- Spellings of dates and times, good and bad.
SELECT v, v::date FROM (VALUES ('1999-01-08'), ('January 8, 1999'), ('1/8/1999'), ('01/02/03'),
  ('1999-Jan-08'), ('Jan-08-1999'), ('08-Jan-1999'), ('08-Jan-99'), ('Jan-08-99'), ('19990108'),
  ('990108'), ('1999.008'), ('1999 008'), ('J2451187'), ('January 8, 99 BC'), ('8 Jan 1999'),
  ('1999 1 8'), ('  2000-02-29  '), ('Friday, sept 3 2021'), ('2020.03.04'), ('2020/3/4'), ('epoch'),
  ('infinity'), ('-infinity'), ('4714-11-24 BC'), ('5874897-12-31'), ('0001-01-01'), ('12345-01-01'),
  ('2001-02-03 23:59:59+14'), ('2001-02-03T04:05:06Z'), ('y2001m02d03'), ('1/2/69'), ('1/2/70'),
  ('0001-02-29 BC'), ('3jan2020')) t (v);
SELECT '2001-02-29'::date;
SELECT '2001-13-01'::date;
SELECT '0000-01-01'::date;
SELECT '4714-11-23 BC'::date;
SELECT '5874898-01-01'::date;
SELECT '18/1/1999'::date;
SELECT '2001-02'::date;
SELECT ''::date;
SELECT 'soon'::date;
SELECT '04:05:06'::date;
SELECT '2001-02-03 2001-02-03'::date;
SELECT '99999999999-01-01'::date;

SELECT v, v::timestamp, v::timestamptz FROM (VALUES ('1999-01-08 04:05:06'), ('1999-01-08 04:05'),
  ('1999-01-08 04:05:06 -8:00'), ('January 8 04:05:06 1999 PST'), ('1999-01-08T04:05:06.789+0530'),
  ('19990108T040506'), ('19990108 040506-08'), ('19990108T0405'), ('1999-01-08 4:05 PM'),
  ('1999-01-08 12:00 am'), ('1999-01-08 24:00:00'), ('1999-01-08 23:59:60'), ('J2451187.5'),
  ('1999-01-08 04:05:06.1234565'), ('1999-01-08 04:05:06.9999999'), ('1999-01-08 allballs'),
  ('2021-07-01 12:00 America/New_York'), ('2021-03-14 02:30 america/new_york'), ('2021-07-01 12:00 Japan'),
  ('2021-11-07 01:30 America/New_York'), ('2012-07-01 12:00 MSK'), ('2020-07-01 12:00 MSK'),
  ('2021-07-01 12:00 EST5EDT'), ('2021-07-01 12:00 UTC+3'), ('2021-07-01 12:00 MET DST'),
  ('Wed Dec 17 07:37:16 1997 +05:30:15'), ('0044-03-15 12:00 BC'), ('294276-12-31 23:59:59.999999'),
  ('4714-11-24 00:00 BC'), ('epoch'), ('-infinity'), ('y2001m02d04h05mm06s07.5'),
  ('2001-02-03 at 04:05:06.'), ('2001-02-03 04:05:06-03:30')) t (v);
SELECT '294277-01-01'::timestamp;
SELECT '2001-02-03 25:00'::timestamp;
SELECT '2001-02-03 24:00:01'::timestamp;
SELECT '2001-02-03 13:00 pm'::timestamp;
SELECT '2001-02-03 04:60'::timestamp;
SELECT '2001-02-03 04:05 +16'::timestamptz;
SELECT '2001-02-03 04:05 Mars/Olympus'::timestamptz;
SELECT '2001-02-03 04:05 nowhere'::timestamptz;
SELECT 'now'::timestamptz = now(), 'today'::date = current_date, 'tomorrow'::date - 'yesterday'::date;
SELECT v::timestamp(0), v::timestamp(3), v::timestamptz(5) FROM (VALUES ('2001-02-03 04:05:06.5'),
  ('1999-12-31 23:59:59.5'), ('1999-12-31 23:59:59.9995'), ('infinity')) t (v);

SELECT v, v::time, v::timetz, v::time(1), v::timetz(0) FROM (VALUES ('04:05:06.789'), ('04:05'),
  ('040506'), ('0405'), ('04:05 PM'), ('12:00 AM'), ('04:05:06.789-8'), ('040506-08'), ('24:00'),
  ('040506+0730'), ('04:05:06 PST'), ('2003-04-12 04:05:06 America/New_York'), ('allballs'),
  ('23:59:59.999999'), ('T040506.5'), ('05:06.7'), ('23:59:60'), ('10:00+05:30:15')) t (v);
SELECT '24:00:01'::time;
SELECT '4'::time;
SELECT '2001-02-03'::time;
SELECT '04:05 America/New_York'::timetz;
SELECT v::timetz AS t FROM (VALUES ('12:00+01'), ('11:00+00'), ('10:00-01'), ('00:00+14'), ('23:00-12')) t (v)
ORDER BY 1;

SET DateStyle = 'SQL, DMY';
SELECT '01/02/03'::date, '18/1/1999 4:05'::timestamp, '0099-01-08 4:05:06.7 BC'::timestamptz;
SET DateStyle = 'Postgres, MDY';
SELECT '01/02/03'::date, '1/18/1999 4:05'::timestamp, '0099-01-08 4:05:06.7 BC'::timestamptz;
SET DateStyle = 'Postgres, DMY';
SELECT '01/02/03'::date, '1999-01-18 4:05'::timestamp;
SET DateStyle = 'German, YMD';
SET TimeZone = 'Europe/Berlin';
SELECT '01/02/03'::date, '08-Jan-1999'::date, '99-Jan-08'::date, '1999-07-08 4:05'::timestamptz;
