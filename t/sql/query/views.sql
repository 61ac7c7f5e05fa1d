CREATE VIEW priced (kind, total) AS
	SELECT label, sum(price), count(*) AS n -- across two sources
	FROM mysql.test.items i JOIN sqlite.main.kinds k ON k.id = i.grp WHERE i.id < 6 GROUP BY 1;
CREATE VIEW dear AS SELECT * FROM priced WHERE total > 10;
SELECT * FROM priced;
SELECT kind, priced.n FROM priced WHERE n > 2;
SELECT kind, priced.n FROM priced WHERE n > 1;
SELECT * FROM dear d FULL JOIN priced USING (kind);
SELECT id, (SELECT total FROM priced WHERE n = id) FROM kinds;
WITH priced AS (SELECT 1) SELECT * FROM dear;
SELECT price FROM priced;
SELECT * FROM dear TABLESAMPLE system (1);

CREATE RECURSIVE VIEW "Count""ing" (n) AS
	SELECT min(id) FROM kinds UNION ALL SELECT n + 1 FROM "Count""ing" WHERE n < 3;
TABLE "Count""ing";
DROP VIEW "Count""ing";

CREATE VIEW dear AS SELECT 1;
CREATE VIEW twice AS SELECT 1 AS a, 2 AS a;
CREATE VIEW wide (a, b) AS SELECT 1;
CREATE VIEW missing AS SELECT * FROM nothing;
CREATE OR REPLACE VIEW dear AS SELECT kind FROM priced;
CREATE OR REPLACE VIEW dear AS SELECT kind, total, n AS m FROM priced;
CREATE OR REPLACE VIEW dear AS SELECT kind, total, 1 AS n FROM priced;
TABLE dear;
CREATE OR REPLACE VIEW dear AS SELECT *, 'x' AS more FROM priced WHERE total > 100;
TABLE dear;
-- refused
CREATE TEMPORARY VIEW brief AS SELECT 1;

DROP VIEW priced;
DROP VIEW nothing;
DROP VIEW IF EXISTS nothing;
DROP VIEW priced CASCADE;
TABLE dear;
