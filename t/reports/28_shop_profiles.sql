-- One document for each large shop, with its best brands and its best seller.
WITH recent AS (
	SELECT shop_id, staff_id, brand, amount
	FROM pg.public.shop_sales JOIN pg.public.products USING (product_id)
	WHERE day_id >= (SELECT min(day_id) FROM sqlite.main.calendar WHERE year = 2024 AND quarter = 3)
), brands AS (
	SELECT shop_id, brand, sum(amount) AS sales FROM recent GROUP BY shop_id, brand
), sellers AS (
	SELECT shop_id, employee, sales
	FROM (SELECT staff_id, sum(amount) AS sales FROM recent GROUP BY staff_id) s
	JOIN sqlite.main.staff USING (staff_id)
)
SELECT h.shop, jsonb_build_object('city', y.city, 'format', upper(h.format),
	'brands', best.brands, 'seller', star.employee,
	'per_square_metre',
	(SELECT round(sum(b.sales) / h.floor_area, 2) FROM brands b WHERE b.shop_id = h.shop_id),
	'neighbours', ARRAY(SELECT o.shop FROM sqlite.main.shops o JOIN sqlite.main.cities oy USING (city_id)
		WHERE oy.region_id = y.region_id AND o.shop_id <> h.shop_id ORDER BY o.shop)) AS profile
FROM sqlite.main.shops h
JOIN sqlite.main.cities y USING (city_id)
CROSS JOIN LATERAL (
	SELECT jsonb_agg(jsonb_build_object('brand', brand, 'sales', sales) ORDER BY sales DESC, brand) AS brands
	FROM (SELECT * FROM brands b WHERE b.shop_id = h.shop_id ORDER BY sales DESC, brand LIMIT 3) top
) best
LEFT JOIN LATERAL (
	SELECT employee FROM sellers s WHERE s.shop_id = h.shop_id ORDER BY sales DESC, employee LIMIT 1
) star ON true
WHERE h.floor_area >= ALL (SELECT avg(floor_area) FROM sqlite.main.shops GROUP BY format)
ORDER BY h.shop;
