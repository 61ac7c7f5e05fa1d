-- How many customers and products each mix of channels has in a half year.
WITH days AS (
	SELECT day_id FROM sqlite.main.calendar WHERE year = 2024 AND quarter <= 2
), in_shops AS (
	SELECT customer, category_id
	FROM pg.public.shop_sales JOIN days USING (day_id) JOIN mysql.test.customers USING (customer_id)
	JOIN pg.public.products USING (product_id)
), online AS (
	SELECT customer, category_id
	FROM mysql.test.online_sales JOIN days USING (day_id) JOIN mysql.test.customers USING (customer_id)
	JOIN pg.public.products USING (product_id)
), trade AS (
	SELECT customer, category_id
	FROM pg.public.trade_sales JOIN days USING (day_id) JOIN mysql.test.customers USING (customer_id)
	JOIN pg.public.products USING (product_id)
), mixes AS (
	SELECT 'everywhere' AS mix, * FROM (TABLE in_shops INTERSECT TABLE online INTERSECT TABLE trade) a
	UNION ALL
	SELECT 'shops only', * FROM (TABLE in_shops EXCEPT TABLE online EXCEPT TABLE trade) b
	UNION ALL
	SELECT 'never in shops', * FROM ((TABLE online UNION TABLE trade) EXCEPT TABLE in_shops) c
	UNION ALL
	SELECT 'more often online', * FROM (TABLE online EXCEPT ALL TABLE in_shops) d
)
SELECT mix, department, count(*) AS cases, count(DISTINCT customer) AS customers
FROM mixes JOIN sqlite.main.categories USING (category_id)
GROUP BY mix, ROLLUP (department)
ORDER BY mix, department;
