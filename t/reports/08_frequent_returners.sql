-- Customers who return far more than others in their region, and why.
WITH returned AS (
	SELECT customer_id, day_id, reason_id, refund FROM pg.public.shop_returns
	UNION ALL
	SELECT customer_id, day_id, reason_id, refund FROM mysql.test.online_returns
), totals AS (
	SELECT r.customer_id, y.region_id, sum(r.refund) AS refunds,
		string_agg(DISTINCT n.reason, ', ' ORDER BY n.reason) AS reasons,
		bool_and(n.is_our_fault) AS always_our_fault
	FROM returned r, sqlite.main.calendar d, mysql.test.customers c, sqlite.main.cities y, sqlite.main.reasons n
	WHERE r.day_id = d.day_id AND r.customer_id = c.customer_id AND c.city_id = y.city_id
		AND r.reason_id = n.reason_id AND d.year = 2023
	GROUP BY r.customer_id, y.region_id
)
SELECT g.region, c.customer, lower(c.email) AS email, t.refunds, t.reasons, t.always_our_fault
FROM totals t, mysql.test.customers c, sqlite.main.regions g
WHERE t.customer_id = c.customer_id AND t.region_id = g.region_id AND g.country <> 'Finland'
	AND t.refunds > (SELECT 1.5 * avg(o.refunds) FROM totals o WHERE o.region_id = t.region_id)
	AND c.customer_id < 5000
ORDER BY t.refunds DESC, c.customer
LIMIT 100;
