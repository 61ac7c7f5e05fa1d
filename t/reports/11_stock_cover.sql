-- How long the latest stock will last at the last half year's rate of sale.
WITH latest AS (
	SELECT DISTINCT ON (product_id, warehouse_id) product_id, warehouse_id, on_hand
	FROM pg.public.stock
	WHERE day_id IN (SELECT day_id FROM sqlite.main.calendar WHERE year = 2024 AND quarter = 4)
	ORDER BY product_id, warehouse_id, day_id DESC
), demand AS (
	SELECT product_id, warehouse_id, sum(quantity) / 184.0 AS daily
	FROM (SELECT day_id, product_id, warehouse_id, quantity FROM mysql.test.online_sales
		UNION ALL
		SELECT day_id, product_id, warehouse_id, quantity FROM pg.public.trade_sales) shipped
	JOIN sqlite.main.calendar USING (day_id)
	WHERE day >= date '2025-01-01' - interval '6 months'
	GROUP BY product_id, warehouse_id
)
SELECT warehouse, department,
	CASE WHEN daily IS NULL THEN 'not selling' WHEN on_hand / daily < 30 THEN 'under a month'
		WHEN on_hand / daily < 365 THEN 'under a year' ELSE 'longer' END AS cover,
	count(*) AS products, sum(on_hand * unit_cost) AS tied_up,
	count(*) FILTER (WHERE coalesce(rating, 0) < 3) AS from_weak_suppliers
FROM latest
LEFT JOIN demand USING (product_id, warehouse_id)
JOIN sqlite.main.warehouses USING (warehouse_id)
JOIN pg.public.products USING (product_id)
JOIN sqlite.main.categories USING (category_id)
JOIN mysql.test.suppliers USING (supplier_id)
GROUP BY CUBE (1, 2), 3
ORDER BY 1, 2, 3;
