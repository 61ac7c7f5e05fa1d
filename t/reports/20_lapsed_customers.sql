-- Who bought in shops and online in one spring, and in no channel the next.
SELECT g.country, c.segment,
	width_bucket(extract(year FROM age(date '2024-06-30', c.born)), 20, 80, 3) AS age_band,
	count(*) AS customers, min(c.joined) AS longest_known,
	count(*) FILTER (WHERE c.customer_id IN (
		SELECT r.customer_id FROM mysql.test.online_returns r JOIN sqlite.main.reasons n USING (reason_id)
		WHERE n.is_our_fault)) AS let_down
FROM mysql.test.customers c, sqlite.main.cities y, sqlite.main.regions g
WHERE c.city_id = y.city_id AND y.region_id = g.region_id
	AND EXISTS (SELECT FROM pg.public.shop_sales s, sqlite.main.calendar d
		WHERE s.customer_id = c.customer_id AND s.day_id = d.day_id
			AND d.year = 2023 AND d.month BETWEEN 2 AND 6)
	AND (EXISTS (SELECT FROM mysql.test.online_sales s, sqlite.main.calendar d
			WHERE s.customer_id = c.customer_id AND s.day_id = d.day_id AND d.year = 2023)
		OR c.segment = 'pro')
	AND NOT EXISTS (SELECT FROM pg.public.shop_sales s, sqlite.main.calendar d
		WHERE s.customer_id = c.customer_id AND s.day_id = d.day_id
			AND d.year = 2024 AND d.month BETWEEN 2 AND 6)
	AND c.customer_id NOT IN (SELECT customer_id FROM pg.public.trade_sales JOIN sqlite.main.calendar USING (day_id)
		WHERE year = 2024 AND month BETWEEN 2 AND 6)
GROUP BY 1, 2, 3
ORDER BY 1, 2, 3;
