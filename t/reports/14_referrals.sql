-- The customers whose referrals, and theirs in turn, brought in the most.
WITH RECURSIVE brought(founder, customer_id, generation) AS (
	SELECT referrer_id, customer_id, 1 FROM mysql.test.customers WHERE referrer_id IS NOT NULL
	UNION ALL
	SELECT founder, c.customer_id, generation + 1
	FROM brought b JOIN mysql.test.customers c ON c.referrer_id = b.customer_id
	WHERE generation < 5
), spending AS (
	SELECT customer_id, coalesce(shop.spent, 0) + coalesce(online.spent, 0) AS spent
	FROM (SELECT customer_id, sum(amount) AS spent FROM pg.public.shop_sales GROUP BY 1) shop
	FULL JOIN (SELECT customer_id, sum(amount) AS spent FROM mysql.test.online_sales GROUP BY 1) online
		USING (customer_id)
)
SELECT f.customer, y.city, count(*) AS people, max(generation) AS generations,
	sum(s.spent) AS spent, round(sum(s.spent * 0.05 / generation), 2) AS reward
FROM brought b
JOIN spending s USING (customer_id)
JOIN mysql.test.customers f ON f.customer_id = b.founder
JOIN sqlite.main.cities y USING (city_id)
GROUP BY f.customer, y.city
HAVING count(*) >= 2
ORDER BY reward DESC, f.customer
FETCH FIRST 50 ROWS ONLY;
