CREATE TABLE t (id int NOT NULL, name varchar(5), price numeric(6,2), day date, tag char(3))
INSERT INTO t VALUES (1, 'one', 1.005, '2024-02-29', 'a'), (2, DEFAULT, '2', NULL, DEFAULT)
INSERT INTO t VALUES (3)
INSERT INTO t (price, id) VALUES (7.777::float8, 4.5), (1e3, 6::int8)
INSERT INTO t (id, name) VALUES (7, 12345), (8, 'fits     '), (9, 'ééééé')
INSERT INTO t (id, name) VALUES (10, 'ok'), (11, 'too long')
INSERT INTO t (id, name) SELECT 10, repeat('x', 6)
INSERT INTO t (id, name) VALUES (10, 'too long'::varchar(5))
INSERT INTO t (id, tag) VALUES (10, 'four')
INSERT INTO t (id, price) VALUES (10, 10000)
INSERT INTO t (id) VALUES (3000000000)
INSERT INTO t (id) VALUES ('x')
INSERT INTO t (id) VALUES ('1'::text)
INSERT INTO t (id, day) VALUES (12, timestamp '2020-01-01 10:00')
INSERT INTO t (id) VALUES (NULL)
INSERT INTO t (id) VALUES (DEFAULT)
INSERT INTO t (name) VALUES ('x')
INSERT INTO t DEFAULT VALUES
INSERT INTO t (id, id) VALUES (1, 1)
INSERT INTO t (nope) VALUES (1)
INSERT INTO t (id, name) VALUES (1)
INSERT INTO t (id) VALUES (1, 2)
INSERT INTO t VALUES (1), (1, 'a')
INSERT INTO t VALUES (count(*))
INSERT INTO nope VALUES (1)
INSERT INTO t (id, name, day) SELECT 13, NULL, '2021-01-01'
INSERT INTO t (id) VALUES ((SELECT max(id) + 1 FROM t)), (20)
WITH t AS (SELECT 30 AS n) INSERT INTO t (id) SELECT n FROM t
INSERT INTO t (id) WITH RECURSIVE r(n) AS (SELECT 40 UNION ALL SELECT n + 1 FROM r WHERE n < 42) TABLE r
INSERT INTO t (id) VALUES (52), (51), (50) ORDER BY 1 LIMIT 2
INSERT INTO t (id) SELECT 1 WHERE false
TABLE t
INSERT INTO t SELECT * FROM t
INSERT INTO t (id) SELECT 100 / (3000 - n) FROM generate_series(1, 5000) n
SELECT count(*), sum(price) FROM t
DELETE FROM t WHERE id > 45
DELETE FROM t AS x WHERE x.id IN (SELECT max(id) FROM t)
DELETE FROM t USING generate_series(1, 3) a, generate_series(1, 3) b WHERE id = a AND a > 2
DELETE FROM t WHERE NOT EXISTS (SELECT FROM t u WHERE u.id = t.id + 1) AND id > 25
WITH gone AS (SELECT 20 AS id) DELETE FROM t USING gone WHERE t.id = gone.id
DELETE FROM t WHERE 1 / (id - 13) = 7
DELETE FROM t WHERE id
DELETE FROM t WHERE false
TABLE t
UPDATE t SET price = price * 2, name = DEFAULT WHERE id < 6
UPDATE t SET (name, day) = ('new', '2000-01-01') WHERE name IS NULL AND id > 10
UPDATE t x SET id = x.id + 100 FROM (VALUES (7), (7), (8)) v(n) WHERE x.id = v.n
UPDATE t SET price = (SELECT count(*) FROM t u WHERE u.id < t.id) WHERE price IS NULL
UPDATE t SET id = NULL
UPDATE t SET name = 'too long'
UPDATE t SET id = max(id)
UPDATE t SET nope = 1
TABLE t
PREPARE put AS INSERT INTO t (id, name, price) VALUES ($1, $2, $3)
SELECT parameter_types::text FROM pg_prepared_statements WHERE name = 'put'
EXECUTE put(60, 'six', 6.666)
EXECUTE put(61, 'too long', 1)
PREPARE take AS DELETE FROM t WHERE id = $1
EXECUTE take(1)
TABLE t
TRUNCATE t, t
TABLE t
INSERT INTO t VALUES (1)
DELETE FROM t
TABLE t
CREATE TABLE kinds (a bool, b int2, c float4, d bytea, e time(0), f timestamptz(1), g interval, h uuid, i jsonb, j int[], k varchar(2)[], l numeric, m json)
INSERT INTO kinds VALUES ('yes', 1.5, 0.1, '\x00ff', '10:00:00.6', '2020-01-01 00:00:00.26+01', '1 day 2 hours', 'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11', '{"b": 1, "a": 2}', ARRAY[1.5, 2], '{ab,NULL}', 1.50, '[ 1 ]')
INSERT INTO kinds DEFAULT VALUES
INSERT INTO kinds (k) VALUES ('{abc}')
INSERT INTO kinds (a) VALUES (1)
INSERT INTO kinds (l) VALUES ('NaN'), (1e40), (0.000)
TABLE kinds
