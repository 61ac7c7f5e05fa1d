-- Reading, printing and reshaping intervals.
CREATE TABLE spans (v text);
INSERT INTO spans VALUES ('1-2'), ('-1-2'), ('3 4:05:06'), ('-3 4:05:06'), ('0'), ('1'), ('1.5'),
  ('1 year 2 months 3 days 4 hours 5 minutes 6 seconds'), ('@ 1 day 2 hours ago'), ('-1 year 2 mons'),
  ('1.5 years'), ('1.75 months'), ('1.5 weeks'), ('-0.5 days'), ('1 millennium 2 centuries 3 decades'),
  ('1d2h3m4s'), ('1 ms 2 us'), ('100:00'), ('-00:00:01'), ('1:02.5'), ('+1 -2:03'), ('-1 mon +1 day -1 sec'),
  ('P1Y2M3DT4H5M6.5S'), ('P0001-02-03T04:05:06'), ('P00010203T040506'), ('P2W'), ('PT-1.5H'), ('P0.5Y'),
  ('PT1:30'), ('2147483647 days'), ('-2147483648 months'), ('9223372036854775807 us'), ('0.0000005 s'),
  ('1 day 1 week'), ('1 2 hours'), ('- 1 hour'), ('.5 min'), ('1 SECOND'), ('-1 days -0.25 sec');
SELECT v, v::interval FROM spans;
SELECT v, justify_hours(i), justify_days(i), justify_interval(i), i * 1.5, i / 7, -i, i + i
FROM (SELECT v, v::interval AS i FROM spans WHERE v NOT LIKE '%21474%' AND v NOT LIKE '922%') s;
SELECT v, i::interval year, i::interval month, i::interval day, i::interval hour, i::interval minute,
  i::interval second(0), i::interval day to minute, i::interval(2), i::time
FROM (SELECT v, v::interval AS i FROM spans WHERE v NOT LIKE '922%') s;
SELECT interval '90' day, interval '1' year, interval '14' month, interval '1-2' year to month,
  interval '1 2' day to hour, interval '1:30' minute to second, interval '1:30' hour to minute,
  interval '1.5' hour, interval '1.2345' second(2), interval '1 2:03:04' day to minute;
SELECT interval '1 mon' = interval '30 days', interval '1 day' > interval '23:59', isfinite(interval '1');
SELECT make_interval(), make_interval(1, 2, 3), make_interval(1, 2, 3, 4, 5, 6, 7.5);
SELECT make_interval(days => 3), make_interval(1, secs => 1.5);
SELECT interval '1 day 1 day';
SELECT interval '1 fortnight';
SELECT interval '1 quarter';
SELECT interval '1-12';
SELECT interval '1:60';
SELECT interval '';
SELECT interval 'P1';
SELECT interval 'P1X';
SELECT interval '2147483648 days';
SELECT interval '178956971 years';
SELECT interval '2147483647 days' + interval '1 day';
SELECT interval '1 day' / 0;
SELECT interval '1 day' * 'NaN'::float8;
SELECT -interval '-2147483648 months';
SET IntervalStyle = postgres_verbose;
SELECT v, v::interval FROM spans;
SET IntervalStyle = sql_standard;
SELECT v, v::interval FROM spans;
SET IntervalStyle = iso_8601;
SELECT v, v::interval FROM spans;
