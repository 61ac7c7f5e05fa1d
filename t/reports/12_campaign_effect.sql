-- Sales during each campaign against the weeks before and after it.
WITH daily AS (
	SELECT day_id, sum(amount) AS sales, sum(discount) FILTER (WHERE campaign_id IS NOT NULL) AS given
	FROM (SELECT day_id, product_id, campaign_id, amount, discount FROM pg.public.shop_sales
		UNION ALL
		SELECT day_id, product_id, campaign_id, amount, discount FROM mysql.test.online_sales) s
	WHERE product_id IN (SELECT product_id FROM pg.public.products JOIN sqlite.main.categories USING (category_id)
		WHERE category LIKE '%gear' OR department = 'Sailing')
	GROUP BY day_id
), effect AS (
	SELECT m.campaign, m.medium, m.spend, opening.day AS began,
		avg(sales) FILTER (WHERE d.day_id < first_day_id) AS before,
		avg(sales) FILTER (WHERE d.day_id BETWEEN first_day_id AND last_day_id) AS during,
		avg(sales) FILTER (WHERE d.day_id > last_day_id) AS after,
		sum(given) FILTER (WHERE d.day_id BETWEEN first_day_id AND last_day_id) AS discounts
	FROM sqlite.main.campaigns m
	JOIN sqlite.main.calendar opening ON opening.day_id = m.first_day_id
	JOIN daily d ON d.day_id BETWEEN m.first_day_id - 21 AND m.last_day_id + 21
	GROUP BY m.campaign, m.medium, m.spend, opening.day
)
SELECT medium, campaign, began, round(during - before, 2) AS lift, round(after - before, 2) AS echo,
	spend + discounts AS outlay,
	dense_rank() OVER (PARTITION BY medium ORDER BY (during - before) / (spend + discounts) DESC) AS place
FROM effect
WHERE before IS NOT NULL AND after IS NOT NULL
ORDER BY medium, place, campaign;
