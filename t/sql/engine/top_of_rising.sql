-- A top-N whose input keeps getting better, with ties and NULLs in its first key.
SELECT i FROM generate_series(1, 20000) i ORDER BY i DESC LIMIT 5;
SELECT i FROM generate_series(1, 20000) i WHERE i % 5 > 0 ORDER BY i / 30 DESC, i LIMIT 40 OFFSET 7;
SELECT i FROM generate_series(1, 20000) i ORDER BY nullif(i / 30 % 700, 666) DESC NULLS LAST, i LIMIT 50;
SELECT i FROM generate_series(1, 20000) i ORDER BY CASE WHEN i % 2048 > 0 THEN i / 7.0::float8 END DESC, i LIMIT 30;
SELECT i FROM generate_series(1, 20000) i ORDER BY 'a rather long word ' || 99999 - i / 3, i LIMIT 10;
