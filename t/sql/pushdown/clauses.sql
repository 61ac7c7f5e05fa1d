-- Steps that must not be merged into one SELECT, and constants where SQL expects something else.
SELECT 1 AS one FROM each.items GROUP BY 1;
SELECT 'a' AS a, count(*) FROM each.items WHERE id < 0 GROUP BY 1;
SELECT 7 AS seven FROM (SELECT count(*) FROM each.items WHERE id < 0) c;
SELECT count(*) FROM (SELECT id FROM each.items ORDER BY id LIMIT 5) i WHERE id > 2;
SELECT id FROM (SELECT id FROM each.items ORDER BY id DESC LIMIT 5) i ORDER BY id LIMIT 2;
SELECT 10 / (id - 3) FROM (SELECT id FROM each.items ORDER BY id LIMIT 2) i;
SELECT id FROM each.items ORDER BY id OFFSET 4;
SELECT id % 3 AS r, count(*) FROM each.items GROUP BY 1 HAVING id % 3 < count(*);
SELECT a.id, b.mark FROM each.items a
LEFT JOIN (SELECT id, 'found' AS mark FROM each.items WHERE id > 3) b ON b.id = a.id;
SELECT a.id, b.id FROM (SELECT id FROM each.items WHERE id < 4) a
FULL JOIN (SELECT id FROM each.items WHERE id > 2) b ON a.id = b.id;
(SELECT id FROM each.items ORDER BY id LIMIT 1)
UNION ALL (SELECT id FROM each.items ORDER BY id DESC LIMIT 1);
SELECT id FROM each.items LIMIT -1;

-- MySQL would give every branch the largest scale.
CREATE TABLE mysql.test.scales (id int, price numeric(8, 2));
INSERT INTO mysql.test.scales VALUES (1, 1.50), (2, NULL), (3, 2.25);
SELECT id, coalesce(price, 0) FROM mysql.test.scales ORDER BY id LIMIT 3;
SELECT id, sum(CASE WHEN id > 1 THEN price ELSE 0 END) FROM mysql.test.scales GROUP BY id;
SELECT sum(price * 1.0), sum(price * 2), avg(price) FROM mysql.test.scales;
