-- How long online customers take to order again, by what happened to the order before.
WITH orders AS (
	SELECT s.order_id, s.customer_id, s.placed_at, sum(s.amount + s.freight) AS total,
		bool_or(s.delivered_day_id - s.day_id > a.promised_days) AS was_late,
		count(r.refund) > 0 AS had_return
	FROM mysql.test.online_sales s
	JOIN sqlite.main.carriers a USING (carrier_id)
	LEFT JOIN mysql.test.online_returns r USING (order_id, line)
	GROUP BY s.order_id, s.customer_id, s.placed_at
), followed AS (
	SELECT *, lead(placed_at) OVER history - placed_at AS wait,
		lead(total, 1, 0) OVER history AS next_total
	FROM orders
	WINDOW history AS (PARTITION BY customer_id ORDER BY placed_at, order_id)
)
SELECT lower(split_part(email, '@', 2)) AS domain, was_late, had_return, count(*) AS orders,
	round(100.0 * count(wait) / count(*), 1) AS came_back,
	date_trunc('hour', avg(wait)) AS mean_wait,
	percentile_disc(ARRAY[0.25, 0.5, 0.75]) WITHIN GROUP (ORDER BY extract(day FROM wait)) AS quartiles,
	round(avg(next_total - total) FILTER (WHERE wait IS NOT NULL), 2) AS change
FROM followed JOIN mysql.test.customers USING (customer_id)
WHERE placed_at < timestamp '2024-07-01' AND was_late IS NOT NULL
GROUP BY 1, CUBE (was_late, had_return)
ORDER BY 1, 2, 3;
