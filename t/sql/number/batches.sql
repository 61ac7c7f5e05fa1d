-- Results keep their own scales as a batch moves between the forms of numeric.
SELECT n, x + 0.5, x * x, x / 3, round(x, 1), trunc(x, -1), -x, x % 7, greatest(x, 10.00)
FROM generate_series(0, 44) n, LATERAL (SELECT (repeat('7', n + 1) || '.' || repeat('5', n % 4))::numeric AS x) v;
SELECT sum(n * 0.01 * n), sum(n / 7.0), sum(n::float8::numeric), max(round(n / 3.0, 2)), sum(n / 7), sum(-n % 7)
FROM generate_series(-3000, 5000) n;
SELECT n, sqrt(n * 1.1), ln(n * 0.37), exp(n / 4.0), log(n * 12.5), 1.05 ^ n, n ^ 0.5, power(0.5, n)
FROM generate_series(1, 60) n;

-- A guard keeps a row from the expression that would fail on it.
SELECT sum(CASE WHEN n <> 0 THEN 100 / n END), count(*) FILTER (WHERE n > 0 AND ln(n) > 1),
       sum(coalesce(nullif(n, 5), 100 / n))
FROM generate_series(-3000, 3000) n;

SELECT count(*) FROM generate_series(9223372036854775800, 9223372036854775807, 3);
SELECT * FROM generate_series(1, 2, 0.25);
SELECT count(DISTINCT random()) > 9990, abs(avg(random()) - 0.5) < 0.05, count(DISTINCT gen_random_uuid())
FROM generate_series(1, 10000);
SELECT to_char(n, 'RN'), to_char(n, 'FMrn') FROM unnest(ARRAY[0, 4, 1994, 3999, 4000]) n;
SELECT sum((n / 1000.0::float8)::numeric(9, 2)), sum((n * 1.005::float8)::numeric(12, 2)),
       sum((n / 7::float8)::numeric), sum((n * 1e9::float8 / 3)::numeric(30, 4))
FROM generate_series(-3000, 5000) n;
SELECT sum(1000 / nullif(n % 5, 0)), sum(nullif(n, 2147483647) + 1), count(ln(nullif(n % 3, 0)::float8))
FROM generate_series(2147483000, 2147483647) n;

-- Quotients are wide, and come back to the narrow form.
SELECT n, round(q, 2), trunc(q, 1), ceil(q), floor(q), q::int, q::numeric(9, 3), q::float8::text, abs(q), -q,
       n * 0.25 % 0.7, div(n * 0.25, -0.07), greatest(n * 0.25, 3, nullif(n, 4) * 0.3), least(n * 0.250, 1.0)
FROM generate_series(-300, 300) n, LATERAL (SELECT nullif(n, 7) * 1000.5 / 7 AS q) v;
-- Most of these digits come from the processor's floats, and the doubtful ones from MPFR.
SELECT sum(ln(x)), sum(log(x)), sum(log(2.5, x)), sum(exp(x / 100)), sum(x ^ 0.5), sum(x ^ 3), sum(0.99 ^ x)
FROM generate_series(1, 3000) n, LATERAL (SELECT n * 0.37 AS x) v;

-- Quotients as dividends, and as operands of roots, logarithms and exponentials.
SELECT x / 3 / g, x / g / -0.07, sqrt(abs(x)), sqrt(abs(x) / 7), ln(abs(x) / 7), exp(x % 70), exp(x % 40 / 3)
FROM generate_series(1, 500) g, LATERAL (SELECT (g * g * 7919 % 2000003 - 1000000.5) * 0.01 AS x) t;
SELECT exp(x), sqrt(abs(x)), ln(1 + x) FROM unnest('{0, -1e-8, 1e-8, 0.00000000009999999999, -1e-12, 0.25}'::numeric[]) x;

-- Division by a constant multiplies, in 32 bits or in 64.
SELECT md5(string_agg(concat_ws(' ', x / 2, x % 3, x / 7, x % 1024, x / 1009, x % 2147483647,
       x / 2147483649, x % 4294967295, x / 4294967296, x % 4294967297, x / 4611686018427387905,
       x % 9223372036854775807, x / 9223372036854775807), ',' ORDER BY x))
FROM generate_series(0, 1100::int8) n, unnest(ARRAY[n, -n, 4294967295 - n, n - 4294967295, n * 3904515]) x;
SELECT md5(string_agg(concat_ws(' ', x / 2, x % 3, x / 7, x % 1024, x / 1009, x % 2147483647,
       x / 2147483649, x % 4294967295, x / 4294967296, x % 4294967297, x / 4611686018427387905,
       x % 9223372036854775807, x / 9223372036854775807), ',' ORDER BY x))
FROM generate_series(0, 1100::int8) n, unnest(ARRAY[n - 550, 4294967296 - n, 9223372036854775807 - n,
	n - 9223372036854775807 - 1, n * 8384883669867977]) x;

-- A constant term, up to the end of the narrow form.
SELECT sum(1 - x), sum(x - 1), sum(0.001 - x), sum(x + 0.001), sum(x + 9999999999999999.99),
       sum(-9999999999999999.99 - x), sum(999999999999999999 + x), sum(x - 1e-18)
FROM generate_series(-50, 3000) n, LATERAL (SELECT n * 0.01 AS x) v;

-- Quotients whose dividends have room for all their zeros, and some that just have not.
SELECT md5(string_agg(((n * 1.37) / (n % 9 * 2 + 1))::text, ',' ORDER BY n)) FROM generate_series(-999, 999) n;
SELECT md5(string_agg(((n * 99999999999.9) / (n * 2e-7 + 1e-7))::text, ',' ORDER BY n)) FROM generate_series(-999, 999) n;
SELECT md5(string_agg(((n * 999999999999.99) / (n * 2e-7 + 1e-7))::text, ',' ORDER BY n)) FROM generate_series(-999, 999) n;
SELECT md5(string_agg(((n * 0.01) / (n * 999999999999999.0 + 1))::text, ',' ORDER BY n)) FROM generate_series(-999, 999) n;
SELECT sum(1.5 / n) FROM generate_series(-5, 5) n;
