-- to_char, to_date and to_timestamp.
SELECT t, p, to_char(t, p), to_char(t::timestamptz, p), to_char(t::date, p)
FROM (VALUES (timestamp '2021-01-03 00:04:05.678912'), ('1999-12-31 13:59:59'), ('0044-03-11 12:00 BC'),
  ('12345-09-22 23:00'), ('infinity')) times (t),
  (VALUES ('YYYY-MM-DD HH24:MI:SS.US'), ('Y,YYY YYY YY Y CC Q J'), ('IYYY IYY IY I IW ID IDDD'), (''),
  ('DAY Day day DY Dy dy D DDD W WW'), ('MONTH Month month MON Mon mon RM rm.'), ('FMDay FMMonth FMRM TMMonth.'),
  ('HH HH12 AM pm A.M. p.m. SSSS SSSSS'), ('MS FF1 FF2 FF3 FF4 FF5 FF6 FMMS'), ('BC ad B.C. a.d.'),
  ('FMDDth FMMMTH YYYYth FMHH12 FMYYYY FMDDD'), ('"Year:" yyyy "a\"b" \" é mm/dd'), ('TZ OF FMOF TZH TZM FXDD')) patterns (p);
SELECT i, to_char(i, 'YYYY MM DD HH24 HH12 MI SS MS US SSSS DDD Q RM CC AM'), to_char(i::time, 'HH24:MI')
FROM (VALUES (interval '1 year 2 mons 3 days 26:05:06.789'), ('-14 mons -3 days -04:05:06'), ('0')) s (i);
SELECT to_char(interval '1 day', 'Day');

SELECT v, p, to_date(v, p), to_timestamp(v, p) FROM (VALUES ('05 Dec 2000', 'DD Mon YYYY'),
  ('20001205', 'YYYYMMDD'), ('2000-1-5 3:04:05.6 pm', 'YYYY-MM-DD HH:MI:SS.MS AM'), ('2000', 'YYYY-MM-DD'),
  ('  2000    JUN', 'YYYY MON'), ('2000/JUN', 'YYYY MON'), ('2000 + JUN', 'YYYY MON'), ('2000-06-01', 'FXYYYY MM DD'),
  ('69 70', 'YY MS'), ('95', 'YY'), ('519', 'YYY'), ('5', 'Y'), ('1,999 XII', 'Y,YYY RM'), ('21 05', 'CC YY'),
  ('20', 'CC'), ('44 BC', 'YYYY BC'), ('-44-02-01', 'YYYY-MM-DD'), ('2006-42-4', 'IYYY-IW-ID'), ('2005 364', 'IYYY IDDD'),
  ('2020 366', 'YYYY DDD'), ('2020 10', 'YYYY WW'), ('2020 2 3', 'YYYY MM W'), ('2451187', 'J'), ('', ''),
  ('Tuesday, 1st september 2020', 'Day, DDth Month YYYY'), ('2020 43200', 'YYYY SSSS'), ('12 AM', 'HH12 AM'),
  ('2020-01-01 10:00 -03:30', 'YYYY-MM-DD HH24:MI TZH:TZM'), ('2020-01-01 10:00+05', 'YYYY-MM-DD HH24:MITZH'),
  ('2020y3m', 'YYYY"y"MM"m"'), ('2020-01-02T03:04:05.123456', 'YYYY-MM-DD"T"HH24:MI:SS.US'),
  ('2020 05.123', 'YYYY SS.FF3'), ('2020 05.678', 'YYYY SS.FF2'), ('2020 4', 'YYYY Q'), ('2020-00-00', 'YYYY-MM-DD')) s (v, p);
SELECT to_date('2021-02-29', 'YYYY-MM-DD');
SELECT to_date('2021-13-01', 'YYYY-MM-DD');
SELECT to_date('2021 366', 'YYYY DDD');
SELECT to_date('100', 'DDD');
SELECT to_date('abc', 'YYYY');
SELECT to_date('202', 'YYYYMM');
SELECT to_date('2020 Foo', 'YYYY Mon');
SELECT to_date('2020 2021', 'YYYY YYYY');
SELECT to_date('2020 10', 'YYYY IW');
SELECT to_date('99999999999', 'YYYY');
SELECT to_timestamp('13', 'HH');
SELECT to_timestamp('24', 'HH24');
SELECT to_timestamp('2020 UTC', 'YYYY TZ');
