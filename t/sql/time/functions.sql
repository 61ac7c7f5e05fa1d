-- Operators and functions on leap days, ends of months, BC and the infinities.
CREATE TABLE moments (t timestamp);
INSERT INTO moments VALUES ('2000-02-29 12:34:56.789012'), ('1999-12-31 23:59:59.999999'), ('2021-01-03'),
  ('2020-12-31 01:02:03'), ('1900-01-31 00:00:00.5'), ('0001-01-01'), ('0001-12-31 12:00 BC'),
  ('0101-03-01 BC'), ('1001-06-15 18:00 BC'), ('200000-03-31 10:00'), (NULL), ('infinity'), ('-infinity');
CREATE TABLE units (u text);
INSERT INTO units VALUES ('microseconds'), ('milliseconds'), ('second'), ('minute'), ('hour'), ('day'),
  ('week'), ('MONTH'), ('quarter'), ('year'), ('decade'), ('century'), ('millennium');

SELECT u, t, extract(year FROM t), date_part(u, t), pg_catalog.extract(u, t), date_trunc(u, t) FROM units, moments;
SELECT t, extract(dow FROM t), extract(isodow FROM t), extract(doy FROM t), extract(isoyear FROM t),
  extract(julian FROM t), date_part('julian', t), date_part('epoch', t), date_part('hour', t::date)
FROM moments;
SELECT t, extract(epoch FROM t), extract(second FROM t), extract(month FROM t) FROM moments WHERE isfinite(t);
SELECT d, extract(epoch FROM d), extract(julian FROM d), extract(year FROM d), extract(week FROM d),
  extract(day FROM d), extract(quarter FROM d), date_part('epoch', d), date_trunc('month', d)
FROM (SELECT t::date AS d FROM moments) s;
SELECT u, i, pg_catalog.extract(u, i), date_part(u, i), date_trunc(u, i), extract(epoch FROM i), date_part('epoch', i)
FROM units, (VALUES (interval '1234 years 5 mons 6 days 07:08:09.123456'), ('-15 mons -3 days -100:00:01.5')) s (i)
WHERE u <> 'week';
SELECT extract(hour FROM t), extract(ms FROM t), extract(epoch FROM t), extract(timezone FROM t),
  extract(timezone_minute FROM t), date_part('epoch', t), extract(epoch FROM t::time), extract(minute FROM t::time)
FROM (VALUES (timetz '04:05:06.789-03:30'), ('24:00+14')) s (t);
SELECT extract(hour FROM date '2001-02-03');
SELECT extract(day FROM time '04:05');
SELECT extract(timezone FROM timestamp '2001-02-03');
SELECT extract(week FROM interval '9 days');
SELECT date_part('fortnight', now());
SELECT date_trunc('epoch', now());
SELECT date_trunc('week', interval '9 days');

SELECT t, i, t + i, t - i, i + t, t::date + i, t::date - i, t::time + i, t::time - i
FROM moments, (VALUES (interval '1 mon'), ('1 year'), ('-13 mons 2 days 25:00'), ('0.000001 s'), ('3000 years')) s (i);
SELECT t, t::date + 1, 365 + t::date, t::date - 60, t::date + time '23:00', timetz '01:00+05' + t::date,
  t::time, t::timestamptz::timetz, t::date::timestamp, date(t), isfinite(t::date) FROM moments;
SELECT a.t, b.t, a.t - b.t, a.t::date - b.t::date, age(a.t, b.t), a.t::time - b.t::time, a.t::date < b.t
FROM moments a, moments b WHERE isfinite(a.t) AND isfinite(b.t);
SELECT timestamp 'infinity' - timestamp '2000-01-01';
SELECT date 'infinity' - date '2000-01-01';
SELECT date '5874897-12-31' + 1;
SELECT date '300000-01-01'::timestamp;
SELECT timestamp '294276-12-31' + interval '1 day';
SELECT timestamp '2000-01-01' - interval '2147483647 months';
SELECT age(current_date::timestamp), age(current_date - 1) > interval '0', localtimestamp = now()::timestamp;

SELECT t, date_bin('15 minutes', t, '2001-01-01 00:02:30'), date_bin('7 days', t::timestamptz, '2001-01-01') FROM moments;
SELECT date_bin('1 month', timestamp '2020-01-01', '2001-01-01');
SELECT date_bin('-1 day', timestamp '2020-01-01', '2001-01-01');
SELECT make_date(2020, 2, 29), make_date(-44, 3, 15), make_time(8, 15, 23.5), make_time(24, 0, 0),
  make_timestamp(2013, 7, 15, 8, 15, 23.5), make_timestamptz(2013, 7, 15, 8, 15, 23.5),
  make_timestamptz(2013, 7, 15, 8, 15, 0, 'America/New_York'), make_timestamptz(2013, 7, 15, 8, 15, 0, '+2');
SELECT make_date(2021, 2, 29);
SELECT make_date(0, 1, 1);
SELECT make_time(8, 60, 0);
SELECT make_timestamptz(2013, 7, 15, 8, 15, 0, '2');
SELECT to_timestamp(0), to_timestamp(1284352323.5), to_timestamp(-1e10), to_timestamp('infinity'::float8);
SELECT to_timestamp(1e20);

SELECT a, b, c, d, (a, b) OVERLAPS (c, d)
FROM (VALUES (date '2001-01-01'), ('2001-01-03'), (NULL)) w (a), (VALUES (date '2001-01-01'), ('2001-01-05'), (NULL)) x (b),
  (VALUES (date '2001-01-01'), ('2001-01-02'), (NULL)) y (c), (VALUES (date '2001-01-05'), ('2001-01-02'), (NULL)) z (d);
SELECT (date '2001-02-16', interval '100 days') OVERLAPS (date '2001-03-30', date '2002-10-30'),
  (time '10:00', interval '1 hour') OVERLAPS (time '11:00', interval '1 hour');
SELECT * FROM generate_series(timestamp '2020-01-31', '2020-06-30', '1 month');
SELECT generate_series(date '2020-03-02', date '2020-02-27', '-1 day');
SELECT count(*), max(g) FROM generate_series(timestamp '2020-01-01', '2020-01-05', '1 minute') g;
SELECT * FROM generate_series(timestamp '2020-01-01', '2020-01-05', '0');

-- like: SELECT date '2020-02-29' AS a, timestamp '2019-12-31 22:00' AS b, time '00:30' AS c, date '2020-01-15' AS d
SELECT date_add('month', 1, date '2020-01-31') AS a, date_add('hour', -2, timestamp '2020-01-01') AS b,
  date_add('minute', 90, time '23:00') AS c, date_add('week', 2, date '2020-01-01') AS d;
-- like: SELECT 1::int8 AS a, 0::int8 AS b, -366::int8 AS c, 0::int8 AS d, 90::int8 AS e
SELECT date_diff('month', date '2020-01-31', date '2020-02-29') AS a,
  date_diff('year', timestamp '2020-03-01 12:00', timestamp '2021-03-01 11:00') AS b,
  date_diff('day', date '2021-01-01', date '2020-01-01') AS c,
  date_diff('day', timestamp '2020-01-01 23:00', timestamp '2020-01-02 01:00') AS d,
  date_diff('minute', time '10:00', time '11:30:59') AS e;
-- like: SELECT '2020-02-03 16:05:06.000007 "Monday" February 3rd 04:05:06 PM 100% q' AS a
SELECT date_format(timestamp '2020-02-03 16:05:06.000007', '%Y-%m-%d %H:%i:%s.%f "%W" %M %D %r 100%% %q') AS a;
