-- Each of these stands for a fault that the query generator found.
SELECT string_agg(DISTINCT (SELECT min(label) FROM kinds k WHERE k.id = i.grp), ','
	ORDER BY (SELECT min(label) FROM kinds k WHERE k.id = i.grp))
FROM items i;

-- From here on the sources get all that they can take.
-- like: SET application_name = ''
SET disabled_rules = 'keep_cheaper_work';

-- MariaDB fails the second run of such a prepared statement.
SELECT grp::float8 AS g, round(price, 1) FROM mysql.test.items
INTERSECT SELECT DISTINCT 1::float8, round(price, 1) FROM mysql.test.items;
SELECT grp::float8 AS g, round(price, 1) FROM mysql.test.items
INTERSECT SELECT DISTINCT 1::float8, round(price, 1) FROM mysql.test.items;
