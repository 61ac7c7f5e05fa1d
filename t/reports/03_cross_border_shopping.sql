-- What people buy in shops abroad, by where they live, where they shop and where it was made.
SELECT home.country AS home, away.country AS visited, origin.country AS made_in, k.department,
	count(DISTINCT s.receipt_id) AS receipts, sum(s.amount) AS sales,
	sum(s.amount) FILTER (WHERE m.medium = 'poster') AS through_posters,
	coalesce(sum(r.refund), 0) AS refunds
FROM pg.public.shop_sales s
JOIN sqlite.main.calendar d ON d.day_id = s.day_id
JOIN mysql.test.customers c ON c.customer_id = s.customer_id
JOIN sqlite.main.cities home_city ON home_city.city_id = c.city_id
JOIN sqlite.main.regions home ON home.region_id = home_city.region_id
JOIN sqlite.main.shops h ON h.shop_id = s.shop_id
JOIN sqlite.main.cities away_city ON away_city.city_id = h.city_id
JOIN sqlite.main.regions away ON away.region_id = away_city.region_id
JOIN pg.public.products p ON p.product_id = s.product_id
JOIN sqlite.main.categories k ON k.category_id = p.category_id
JOIN mysql.test.suppliers u ON u.supplier_id = p.supplier_id
JOIN sqlite.main.cities origin_city ON origin_city.city_id = u.city_id
JOIN sqlite.main.regions origin ON origin.region_id = origin_city.region_id
LEFT JOIN sqlite.main.campaigns m ON m.campaign_id = s.campaign_id
LEFT JOIN pg.public.shop_returns r ON r.receipt_id = s.receipt_id AND r.line = s.line
WHERE d.year = 2024 AND d.weekday >= 5 AND home.country <> away.country
	AND k.department IN ('Skiing', 'Hiking') AND h.format <> 'kiosk'
GROUP BY 1, 2, 3, 4
ORDER BY sales DESC, 1, 2, 3, 4;
