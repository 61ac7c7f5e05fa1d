-- Delivery times and broken promises for each carrier and route.
WITH parcels AS (
	SELECT a.carrier, w.warehouse, dest.country, dest.country <> origin.country AS is_export,
		arrived.day - placed.day AS days, a.promised_days, s.freight, n.reason
	FROM mysql.test.online_sales s
	JOIN sqlite.main.calendar placed ON placed.day_id = s.day_id
	LEFT JOIN sqlite.main.calendar arrived ON arrived.day_id = s.delivered_day_id
	JOIN sqlite.main.carriers a ON a.carrier_id = s.carrier_id
	JOIN sqlite.main.warehouses w ON w.warehouse_id = s.warehouse_id
	JOIN sqlite.main.cities wy ON wy.city_id = w.city_id
	JOIN sqlite.main.regions origin ON origin.region_id = wy.region_id
	JOIN mysql.test.customers c ON c.customer_id = s.customer_id
	JOIN sqlite.main.cities cy ON cy.city_id = c.city_id
	JOIN sqlite.main.regions dest ON dest.region_id = cy.region_id
	LEFT JOIN mysql.test.online_returns r ON r.order_id = s.order_id AND r.line = s.line
	LEFT JOIN sqlite.main.reasons n ON n.reason_id = r.reason_id
	WHERE placed.year = 2024
)
SELECT carrier, warehouse, country, count(*) AS parcels, count(*) - count(days) AS lost,
	count(*) FILTER (WHERE days > promised_days) AS late,
	count(*) FILTER (WHERE reason IN ('late', 'damaged')) AS sent_back,
	percentile_cont(0.5) WITHIN GROUP (ORDER BY days) AS median_days,
	percentile_disc(0.95) WITHIN GROUP (ORDER BY days) AS worst_days,
	round(avg(freight) FILTER (WHERE is_export), 2) AS export_freight
FROM parcels
GROUP BY GROUPING SETS ((carrier, warehouse), (carrier, country), (carrier), ())
ORDER BY carrier, warehouse, country;
