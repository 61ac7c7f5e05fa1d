-- Outside ASCII a source's letter case may differ: the Kelvin sign lowers to k, and İ to i.
CREATE TABLE pg.public.cased (id int, word varchar(255));
CREATE TABLE mysql.test.cased (id int, word varchar(255));
CREATE TABLE sqlite.main.cased (id bigint, word text);
INSERT INTO pg.public.cased VALUES (1, 'Kin'), (2, U&'\212Ain'), (3, 'KİN'), (4, 'kin '), (5, 'kin'),
  (6, NULL), (7, 'Émile'), (8, 'émile'), (9, 'k_n'), (10, 'kin'), (11, 'kın'), (12, E'kin\t');
INSERT INTO mysql.test.cased SELECT * FROM pg.public.cased;
INSERT INTO sqlite.main.cased SELECT * FROM pg.public.cased;

SELECT id FROM each.cased WHERE lower(word) = 'kin';
SELECT id FROM each.cased WHERE upper(word) <> 'KIN';
SELECT id FROM each.cased WHERE NOT lower(word) IN ('kin', 'émile');
SELECT id FROM each.cased WHERE lower(word) = word OR id = 6;
SELECT id FROM each.cased WHERE word ILIKE 'K_N';
SELECT id FROM each.cased WHERE word ILIKE 'K\_N';
SELECT id FROM each.cased WHERE word NOT ILIKE 'kin%';
SELECT id FROM each.cased WHERE word ILIKE U&'\212Ain';
SELECT id FROM each.cased WHERE word ~ '^\w+$';
SELECT id FROM each.cased WHERE word !~* 'N$';
SELECT count(*) FROM each.cased WHERE lower(word) LIKE 'k%';
SELECT id FROM each.cased WHERE lower(word) = 'kin' ORDER BY id DESC LIMIT 2;
SELECT a.id, b.id FROM each.cased a LEFT JOIN each.cased b ON a.id = b.id AND upper(b.word) = 'KIN';

-- MySQL groups a wide varchar in another way than a narrow one.
SELECT word, count(*) FROM each.cased GROUP BY 1;
SELECT word, count(*) FROM each.cased GROUP BY 1 HAVING word > 'K' ORDER BY 2 DESC, 1 LIMIT 6;
SELECT count(DISTINCT word) FROM each.cased;
SELECT left(word, 4), count(*) FROM each.cased GROUP BY 1 ORDER BY 1 DESC LIMIT 6;
