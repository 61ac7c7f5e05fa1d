-- Each manager's own sales and those of everyone beneath, down the organisation chart.
WITH RECURSIVE chart(staff_id, depth, path) AS (
	SELECT staff_id, 0, ARRAY[staff_id] FROM sqlite.main.staff WHERE manager_id IS NULL
	UNION ALL
	SELECT e.staff_id, depth + 1, path || e.staff_id
	FROM chart JOIN sqlite.main.staff e ON e.manager_id = chart.staff_id
), own AS (
	SELECT s.staff_id, sum(s.amount - coalesce(r.refund, 0)) AS sales
	FROM pg.public.shop_sales s
	JOIN sqlite.main.calendar d ON d.day_id = s.day_id AND d.year = 2024
	LEFT JOIN pg.public.shop_returns r USING (receipt_id, line)
	GROUP BY s.staff_id
), team AS (
	SELECT boss, count(*) - 1 AS reports, sum(sales) AS sales
	FROM chart CROSS JOIN LATERAL unnest(path) boss LEFT JOIN own USING (staff_id)
	GROUP BY boss
)
SELECT repeat('  ', depth) || employee AS manager, shop, reports, own.sales AS own_sales,
	team.sales AS team_sales, round(team.sales / (reports + 1), 2) AS per_head,
	extract(year FROM age(date '2025-01-01', hired)) AS years_here
FROM chart
JOIN team ON boss = chart.staff_id
JOIN sqlite.main.staff USING (staff_id)
JOIN sqlite.main.shops USING (shop_id)
LEFT JOIN own USING (staff_id)
WHERE reports > 0
ORDER BY path;
