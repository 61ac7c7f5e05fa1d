-- The cost of orders that left more than one warehouse and were kept, beside the other orders.
WITH chosen AS (
	SELECT s.order_id, s.warehouse_id, s.freight, s.amount, s.cost, a.carrier, g.country
	FROM mysql.test.online_sales s, sqlite.main.calendar d, mysql.test.customers c, sqlite.main.cities y, sqlite.main.regions g, sqlite.main.carriers a
	WHERE s.day_id = d.day_id AND s.customer_id = c.customer_id AND c.city_id = y.city_id
		AND y.region_id = g.region_id AND s.carrier_id = a.carrier_id
		AND d.day BETWEEN date '2024-02-01' AND date '2024-02-01' + interval '120 days'
		AND y.population > 20000
), split AS (
	SELECT * FROM chosen s
	WHERE EXISTS (SELECT FROM mysql.test.online_sales o
			WHERE o.order_id = s.order_id AND o.warehouse_id <> s.warehouse_id)
		AND NOT EXISTS (SELECT FROM mysql.test.online_returns r WHERE r.order_id = s.order_id)
), kinds AS (
	SELECT 'split and kept' AS kind, * FROM split
	UNION ALL
	SELECT 'other', * FROM chosen WHERE order_id NOT IN (SELECT order_id FROM split)
)
SELECT kind, country, carrier, count(DISTINCT order_id) AS orders, sum(freight) AS freight,
	sum(amount - cost - freight) AS profit,
	round(100 * sum(freight) / (SELECT sum(freight) FROM chosen), 2) AS share_of_freight
FROM kinds
GROUP BY kind, ROLLUP (country, carrier)
ORDER BY kind, country, carrier;
