-- Each of these stands for a fault that the query generator found, or one of its kind.
SELECT string_agg(DISTINCT (SELECT min(label) FROM kinds k WHERE k.id = i.grp), ','
	ORDER BY (SELECT min(label) FROM kinds k WHERE k.id = i.grp))
FROM items i;

-- A source that grouped by `weight` below the join would make one value of 1.0 and 1.00.
CREATE TABLE scaled (grp int, weight numeric);
INSERT INTO scaled SELECT i % 3, round(1, i % 2 + 1) FROM generate_series(1, 20000) i;
-- like: SET application_name = ''
SET disabled_rules = 'ship_table';
SELECT weight::text, count(*) FROM scaled JOIN (SELECT id FROM mysql.test.kinds) k ON grp = id
GROUP BY 1;

-- From here on the sources get all that they can take.
-- like: SET application_name = ''
SET disabled_rules = 'keep_cheaper_work';

-- MariaDB fails the second run of such a prepared statement.
CREATE TABLE mysql.test.rerun_a (id int, p numeric(12,2));
CREATE TABLE mysql.test.rerun_b (id int, p numeric(12,2));
INSERT INTO mysql.test.rerun_a VALUES (1, 1), (2, 2), (0, NULL);
INSERT INTO mysql.test.rerun_b VALUES (1, 5), (2, 2), (0, NULL);
SELECT * FROM (SELECT DISTINCT id::float8, abs(p) AS p FROM mysql.test.rerun_a) a
WHERE EXISTS (SELECT FROM (SELECT DISTINCT id::float8, abs(p) AS p FROM mysql.test.rerun_b) b
	WHERE a.id = b.id AND a.p < b.p);
SELECT * FROM (SELECT DISTINCT id::float8, abs(p) AS p FROM mysql.test.rerun_a) a
WHERE EXISTS (SELECT FROM (SELECT DISTINCT id::float8, abs(p) AS p FROM mysql.test.rerun_b) b
	WHERE a.id = b.id AND a.p < b.p);

-- Of a shipped table, only the number of rows may turn out to matter.
-- like: SET application_name = ''
SET disabled_rules = 'keep_cheaper_work, partial_aggregate';
SELECT count(*) FROM scaled WHERE grp < ANY (SELECT 9 FROM mysql.test.kinds GROUP BY id, id);
SELECT count(*) FROM mysql.test.events WHERE n < ANY (SELECT 999 FROM kinds GROUP BY id, id);

-- A CASE that folds to a column has a type without that column's scale.
SELECT id, CASE WHEN 'a'::text ILIKE 'a%' THEN price ELSE price + price END FROM each.items;
SELECT CASE WHEN true THEN price ELSE 1 END FROM each.items UNION ALL SELECT price FROM each.items;
SELECT CASE WHEN true THEN price ELSE 1 END, count(*) FROM each.items GROUP BY 1;
