-- Products whose stock swings widely in two quarters running.
WITH quarterly AS (
	SELECT w.warehouse, s.product_id, d.quarter, avg(s.on_hand) AS mean,
		stddev_samp(s.on_hand) AS spread
	FROM pg.public.stock s, sqlite.main.calendar d, sqlite.main.warehouses w
	WHERE s.day_id = d.day_id AND s.warehouse_id = w.warehouse_id AND d.year = 2023
	GROUP BY w.warehouse, s.product_id, d.quarter
), unsteady AS (
	SELECT *, spread / mean AS swing FROM quarterly
	WHERE CASE WHEN mean > 0 THEN spread / mean END > 1.1
)
SELECT a.warehouse, p.product, u.supplier, k.category, a.quarter, round(a.mean, 1) AS mean,
	round(a.swing, 3) AS swing, round(b.mean, 1) AS next_mean, round(b.swing, 3) AS next_swing
FROM unsteady a
JOIN unsteady b ON (b.warehouse, b.product_id, b.quarter) = (a.warehouse, a.product_id, a.quarter + 1)
JOIN pg.public.products p ON p.product_id = a.product_id
JOIN mysql.test.suppliers u USING (supplier_id)
JOIN sqlite.main.categories k USING (category_id)
ORDER BY a.swing + b.swing DESC, a.warehouse, p.product, a.quarter
LIMIT 100;
