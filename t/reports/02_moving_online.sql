-- Customers whose online spending grew faster than their spending in shops.
WITH yearly AS (
	SELECT 'shop' AS channel, c.customer_id, c.customer, c.segment, d.year, sum(s.amount) AS total
	FROM pg.public.shop_sales s, mysql.test.customers c, sqlite.main.calendar d
	WHERE s.customer_id = c.customer_id AND s.day_id = d.day_id
	GROUP BY c.customer_id, c.customer, c.segment, d.year
	UNION ALL
	SELECT 'online', c.customer_id, c.customer, c.segment, d.year, sum(s.amount)
	FROM mysql.test.online_sales s, mysql.test.customers c, sqlite.main.calendar d
	WHERE s.customer_id = c.customer_id AND s.day_id = d.day_id
	GROUP BY c.customer_id, c.customer, c.segment, d.year
)
SELECT shop_before.customer, shop_before.segment,
	round(shop_after.total / shop_before.total, 3) AS shop_growth,
	round(online_after.total / online_before.total, 3) AS online_growth
FROM yearly shop_before, yearly shop_after, yearly online_before, yearly online_after
WHERE shop_after.customer_id = shop_before.customer_id
	AND online_before.customer_id = shop_before.customer_id
	AND online_after.customer_id = shop_before.customer_id
	AND (shop_before.channel, shop_before.year) = ('shop', 2023)
	AND (shop_after.channel, shop_after.year) = ('shop', 2024)
	AND (online_before.channel, online_before.year) = ('online', 2023)
	AND (online_after.channel, online_after.year) = ('online', 2024)
	AND online_after.total * shop_before.total > shop_after.total * online_before.total
ORDER BY online_growth DESC, shop_before.customer
LIMIT 100;
