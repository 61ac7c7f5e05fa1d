-- Suppliers compared on profit, faults and empty shelves.
WITH profit AS (
	SELECT supplier_id, sum(amount) AS sales, sum(amount - cost) AS profit, count(*) AS lines
	FROM (SELECT product_id, amount, cost FROM pg.public.shop_sales
		UNION ALL SELECT product_id, amount, cost FROM mysql.test.online_sales
		UNION ALL SELECT product_id, amount, cost FROM pg.public.trade_sales) s
	JOIN pg.public.products USING (product_id)
	GROUP BY supplier_id
), faults AS (
	SELECT supplier_id, count(*) AS faults, mode() WITHIN GROUP (ORDER BY reason) AS usual_fault
	FROM (SELECT product_id, reason_id FROM pg.public.shop_returns
		UNION ALL SELECT product_id, reason_id FROM mysql.test.online_returns) r
	JOIN sqlite.main.reasons USING (reason_id)
	JOIN pg.public.products USING (product_id)
	WHERE is_our_fault
	GROUP BY supplier_id
), shelves AS (
	SELECT supplier_id, avg((on_hand = 0)::int) AS empty
	FROM pg.public.stock JOIN pg.public.products USING (product_id)
	GROUP BY supplier_id
)
SELECT supplier, country, rating, sales, round(100 * profit / sales, 1) AS margin,
	round(1000.0 * coalesce(faults, 0) / lines, 1) AS faults_per_thousand, usual_fault,
	round(100 * empty, 1) AS empty_shelves,
	percent_rank() OVER (PARTITION BY country ORDER BY profit) AS standing
FROM mysql.test.suppliers
JOIN sqlite.main.cities USING (city_id)
JOIN sqlite.main.regions USING (region_id)
JOIN profit USING (supplier_id)
LEFT JOIN faults USING (supplier_id)
LEFT JOIN shelves USING (supplier_id)
ORDER BY country, profit DESC, supplier;
