-- Three years of a retailer that sells in shops, online and to the trade.  Every value is a hash of
-- its row's number, so the settings star.scale and star.seed decide the data.
CREATE FUNCTION pg_temp.pick(i bigint, salt int, n int) RETURNS int STABLE
RETURN 1 + (hashint8extended(i, salt + 1000 * current_setting('star.seed')::int8) & 2147483647) % n;
-- Low numbers come far more often than high ones.
CREATE FUNCTION pg_temp.skewed(i bigint, salt int, n int) RETURNS int STABLE
RETURN 1 + floor(n * ((pg_temp.pick(i, salt, 1000000) - 1) / 1e6::float8) ^ 2);
CREATE FUNCTION pg_temp.word(i bigint, salt int, words text) RETURNS text STABLE
RETURN split_part(words, ' ', pg_temp.pick(i, salt, regexp_count(words, ' ') + 1));
CREATE FUNCTION pg_temp.scaled(n int) RETURNS int STABLE
RETURN 100 + n * current_setting('star.scale')::float8;

CREATE TABLE sqlite.main.calendar AS
SELECT i AS day_id, d AS day, extract(year FROM d)::int AS year,
	extract(quarter FROM d)::int AS quarter, extract(month FROM d)::int AS month,
	(i + 4) / 7 AS week, extract(isodow FROM d)::int AS weekday,
	to_char(d, 'MM-DD') IN ('01-01', '05-01', '05-17', '12-24', '12-31') AS is_holiday
FROM generate_series(1, 1200) i, LATERAL (SELECT date '2021-12-31' + i) c(d);

CREATE TABLE sqlite.main.regions AS
SELECT i AS region_id, c || ' ' || (ARRAY['North', 'Coast', 'Inland'])[i % 3 + 1] AS region, c AS country
FROM generate_series(1, 12) i,
	LATERAL (SELECT (ARRAY['Norway', 'Sweden', 'Denmark', 'Finland'])[i % 4 + 1]) c(c);

CREATE TABLE sqlite.main.cities AS
SELECT i AS city_id, pg_temp.word(i, 1, 'Nor Sol Berg Lund Øst Ås Vest Hav')
	|| pg_temp.word(i, 2, 'vik by nes holm fors stad') || ' ' || i AS city,
	i % 12 + 1 AS region_id, 2000 + pg_temp.skewed(i, 3, 600000) AS population
FROM generate_series(1, 120) i;

CREATE TABLE sqlite.main.shops AS
SELECT i AS shop_id, 'Shop ' || lpad(i::text, 2, '0') AS shop, pg_temp.pick(i, 4, 120) AS city_id,
	pg_temp.word(i, 5, 'kiosk street mall outlet') AS format,
	50 * pg_temp.pick(i, 6, 40) AS floor_area, date '2010-01-01' + pg_temp.pick(i, 7, 4300) AS opened
FROM generate_series(1, 40) i;

CREATE TABLE sqlite.main.staff AS
SELECT i AS staff_id, 'Employee ' || i AS employee, nullif((i + 2) / 4, 0) AS manager_id,
	(i - 1) % 40 + 1 AS shop_id, date '2012-01-01' + pg_temp.pick(i, 8, 3600) AS hired
FROM generate_series(1, 400) i;

CREATE TABLE sqlite.main.warehouses AS
SELECT i AS warehouse_id, 'Depot ' || i AS warehouse, pg_temp.pick(i, 9, 120) AS city_id
FROM generate_series(1, 3) i;

CREATE TABLE sqlite.main.categories AS
SELECT i AS category_id, d || ' ' || (ARRAY['clothes', 'gear', 'parts', 'care'])[i % 4 + 1] AS category,
	d AS department
FROM generate_series(1, 20) i,
	LATERAL (SELECT (ARRAY['Cycling', 'Hiking', 'Sailing', 'Skiing', 'Fishing'])[i % 5 + 1]) d(d);

CREATE TABLE sqlite.main.campaigns AS
SELECT i AS campaign_id, 'Campaign ' || lpad(i::text, 2, '0') AS campaign,
	pg_temp.word(i, 10, 'email radio poster search') AS medium, 30 * i - 29 AS first_day_id,
	30 * i AS last_day_id, (250 * pg_temp.pick(i, 11, 200))::numeric(10, 2) AS spend
FROM generate_series(1, 37) i;

CREATE TABLE sqlite.main.carriers AS
SELECT i AS carrier_id, 'Carrier ' || chr(64 + i) AS carrier, 2 + i AS promised_days
FROM generate_series(1, 6) i;

CREATE TABLE sqlite.main.reasons AS
SELECT i::int AS reason_id, reason, i <= 3 AS is_our_fault
FROM unnest('{damaged,late,wrong item,too small,too large,changed mind}'::text[])
	WITH ORDINALITY r(reason, i);

CREATE TABLE mysql.test.suppliers AS
SELECT i AS supplier_id, ('Supplier ' || i)::varchar(30) AS supplier,
	pg_temp.pick(i, 12, 120) AS city_id, nullif(pg_temp.pick(i, 13, 6), 6) AS rating
FROM generate_series(1, 80) i;

CREATE TABLE mysql.test.customers AS
SELECT i AS customer_id, ('Customer ' || i)::varchar(30) AS customer,
	('c' || i || '@' || pg_temp.word(i, 14, 'example.com Example.com example.org example.net'))
		::varchar(60) AS email,
	pg_temp.skewed(i, 15, 120) AS city_id,
	date '1945-01-01' + nullif(pg_temp.pick(i, 16, 22000) / 20 * 20, 400) AS born,
	pg_temp.word(i, 17, 'family family student pro senior')::varchar(10) AS segment,
	date '2018-01-01' + pg_temp.pick(i, 18, 1460) AS joined,
	CASE WHEN i > 10 AND i % 3 = 0 THEN pg_temp.pick(i, 19, i - 1) END AS referrer_id
FROM generate_series(1, pg_temp.scaled(100000)) i;

CREATE TABLE pg.public.products AS
SELECT i AS product_id, pg_temp.word(i, 20, 'Light Sturdy Compact Classic Arctic Junior') || ' '
	|| pg_temp.word(i, 21, 'jacket lamp rope pump boot tent reel') || ' ' || i AS product,
	pg_temp.pick(i, 22, 20) AS category_id, pg_temp.skewed(i, 23, 80) AS supplier_id,
	'Brand ' || chr(64 + pg_temp.pick(i, 24, 15)) AS brand,
	nullif(pg_temp.word(i, 25, 'red blue green black white none'), 'none') AS colour,
	p::numeric(8, 2) AS list_price,
	(p * (40 + pg_temp.pick(i, 26, 45)) / 100)::numeric(8, 2) AS unit_cost
FROM generate_series(1, pg_temp.scaled(8000)) i,
	LATERAL (SELECT 4 + pg_temp.skewed(i, 27, 40000) * 0.01) p(p);

-- What all channels have in common.  Four lines make one purchase.
CREATE FUNCTION pg_temp.lines(count int, salt int)
RETURNS TABLE (i bigint, purchase bigint, line int, day_id int, customer_id int, product_id int,
	campaign_id int, quantity int, amount numeric, discount numeric, cost numeric) STABLE
BEGIN ATOMIC
	SELECT i, purchase, i % 4 + 1, day_id,
		pg_temp.skewed(purchase, salt + 1, pg_temp.scaled(100000)), product_id,
		CASE WHEN cut >= 0.25 THEN (day_id + 29) / 30 END, quantity,
		list_price * quantity * (1 - cut), list_price * quantity * cut, unit_cost * quantity
	FROM (SELECT i, i / 4 AS purchase, 1 + i / 4 * 4 * 1096 / (count + 4) AS day_id,
			pg_temp.skewed(i, salt + 2, pg_temp.scaled(8000)) AS product_id,
			pg_temp.skewed(i, salt + 3, 8) AS quantity,
			(pg_temp.skewed(i, salt + 4, 8) - 1) * 0.05 AS cut
		FROM generate_series(4::bigint, count + 3) i OFFSET 0) l
	JOIN pg.public.products USING (product_id);
END;

CREATE TABLE pg.public.shop_sales AS
SELECT purchase AS receipt_id, line, day_id, 7 + pg_temp.pick(purchase, 30, 13) AS hour,
	(staff_id - 1) % 40 + 1 AS shop_id, staff_id,
	CASE WHEN purchase % 5 > 0 THEN customer_id END AS customer_id, product_id, campaign_id,
	quantity, amount::numeric(10, 2), discount::numeric(10, 2), cost::numeric(10, 2)
FROM pg_temp.lines(pg_temp.scaled(2000000), 100), LATERAL (SELECT pg_temp.skewed(purchase, 31, 400)) s(staff_id)
ORDER BY i;

CREATE TABLE pg.public.shop_returns AS
SELECT receipt_id, line, day_id + pg_temp.skewed(i, 32, 60) AS day_id, shop_id, customer_id,
	product_id, pg_temp.pick(i, 33, 6) AS reason_id,
	(amount * pg_temp.pick(i, 34, quantity) / quantity)::numeric(10, 2) AS refund
FROM pg.public.shop_sales, LATERAL (SELECT receipt_id * 4 + line) i(i)
WHERE pg_temp.pick(i, 35, 12) = 1;

CREATE TABLE pg.public.trade_sales AS
SELECT purchase AS invoice_id, line, day_id,
	CASE WHEN purchase % 9 > 0 THEN day_id + pg_temp.skewed(purchase, 36, 100) END AS paid_day_id,
	customer_id, product_id, pg_temp.pick(purchase, 37, 3) AS warehouse_id,
	quantity * 5 AS quantity, (amount * 4.5)::numeric(10, 2) AS amount,
	(cost * 5)::numeric(10, 2) AS cost
FROM pg_temp.lines(pg_temp.scaled(400000), 200) ORDER BY i;

CREATE TABLE pg.public.stock AS
SELECT day_id::int, warehouse_id::int, product_id,
	pg_temp.skewed((product_id * 2000::bigint + day_id) * 4 + warehouse_id, 38, 300) - 1 AS on_hand
FROM sqlite.main.calendar, sqlite.main.warehouses, pg.public.products
WHERE extract(day FROM day) = 1 AND year <= 2024 ORDER BY 1, 2, 3;

CREATE TABLE mysql.test.online_sales AS
SELECT purchase AS order_id, line, day_id,
	timestamp '2021-12-31' + day_id * interval '1 day'
		+ (pg_temp.pick(purchase, 39, 86400) - 1) * interval '1 second' AS placed_at,
	CASE WHEN i % 41 > 0 THEN day_id + pg_temp.skewed(i, 40, 14) END AS delivered_day_id,
	customer_id, product_id, campaign_id, pg_temp.pick(purchase, 41, 6) AS carrier_id,
	pg_temp.skewed(i, 42, 3) AS warehouse_id, quantity, amount::numeric(10, 2),
	discount::numeric(10, 2), cost::numeric(10, 2),
	(pg_temp.pick(i, 43, 1500) * 0.01)::numeric(6, 2) AS freight
FROM pg_temp.lines(pg_temp.scaled(1000000), 300) ORDER BY i;

CREATE TABLE mysql.test.online_returns AS
SELECT order_id, line, delivered_day_id + pg_temp.skewed(i, 44, 30) AS day_id, customer_id,
	product_id, pg_temp.skewed(i, 45, 6) AS reason_id,
	(amount * pg_temp.pick(i, 46, quantity) / quantity)::numeric(10, 2) AS refund
FROM mysql.test.online_sales, LATERAL (SELECT order_id * 4 + line) i(i)
WHERE delivered_day_id IS NOT NULL AND pg_temp.pick(i, 47, 7) = 1;

CREATE TABLE mysql.test.targets AS
SELECT shop_id, year::int, month::int,
	(sum(amount) * (80 + pg_temp.pick(shop_id * 100000 + year * 12 + month, 48, 40)) / 100)
		::numeric(14, 0) AS target
FROM pg.public.shop_sales JOIN sqlite.main.calendar USING (day_id)
WHERE shop_id % 13 > 0 GROUP BY shop_id, year, month ORDER BY 1, 2, 3;
