-- MySQL sorts and groups by the first max_sort_length bytes; these values differ only after them.
CREATE TABLE mysql.test.long_values (id int, s text, b bytea);
INSERT INTO mysql.test.long_values
SELECT id, repeat('x', 40000) || tail, convert_to(repeat('x', 40000) || tail, 'UTF8')
FROM (VALUES (1, 'c'), (2, 'a'), (3, 'B'), (4, 'a'), (5, 'b')) v (id, tail);

SELECT id FROM mysql.test.long_values ORDER BY s, id LIMIT 3;
SELECT id FROM mysql.test.long_values ORDER BY b DESC, id LIMIT 2;
SELECT count(*), min(id) FROM mysql.test.long_values GROUP BY s;
SELECT count(DISTINCT s), count(DISTINCT b) FROM mysql.test.long_values;
SELECT right(min(s), 1), right(max(s), 1) FROM mysql.test.long_values;
SELECT a.id, b.id FROM mysql.test.long_values a JOIN mysql.test.long_values b ON a.s < b.s;
