-- Sales on each day of the week against the same week a year before.
WITH weeks AS (
	SELECT week, min(year) AS year,
		sum(CASE WHEN weekday <= 4 THEN amount END) AS early,
		sum(CASE WHEN weekday = 5 THEN amount END) AS friday,
		sum(CASE WHEN weekday = 6 THEN amount END) AS saturday,
		sum(CASE WHEN weekday = 7 THEN amount END) AS sunday,
		bool_or(is_holiday) AS has_holiday
	FROM (SELECT day_id, amount FROM pg.public.shop_sales
		UNION ALL SELECT day_id, amount FROM mysql.test.online_sales
		UNION ALL SELECT day_id, -refund FROM pg.public.shop_returns
		UNION ALL SELECT day_id, -refund FROM mysql.test.online_returns) takings
	JOIN sqlite.main.calendar USING (day_id)
	GROUP BY week
)
SELECT (SELECT min(day) FROM sqlite.main.calendar d WHERE d.week = this.week) AS monday,
	this.has_holiday OR last.has_holiday AS has_holiday,
	round(this.early / nullif(last.early, 0), 2) AS early,
	round(this.friday / nullif(last.friday, 0), 2) AS friday,
	round(this.saturday / nullif(last.saturday, 0), 2) AS saturday,
	round(this.sunday / nullif(last.sunday, 0), 2) AS sunday
FROM weeks this, weeks last
WHERE this.week = last.week + 52 AND this.year = 2024
ORDER BY this.week;
