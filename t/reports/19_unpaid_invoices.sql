-- What the trade owed at the end of each quarter, by the age of the debt.
WITH invoices AS (
	SELECT invoice_id, customer_id, day_id, paid_day_id, sum(amount) AS total
	FROM pg.public.trade_sales
	GROUP BY invoice_id, customer_id, day_id, paid_day_id
), closings AS (
	SELECT max(day_id) AS day_id, max(day) AS day FROM sqlite.main.calendar WHERE year = 2024 GROUP BY quarter
), bands(band, least_days, most_days) AS (
	VALUES ('1 current', 0, 30), ('2 overdue', 31, 90), ('3 doubtful', 91, 365), ('4 lost', 366, NULL)
)
SELECT e.day AS closing, g.country, b.band, count(*) AS invoices,
	count(DISTINCT i.customer_id) AS debtors, sum(i.total) AS owed,
	(array_agg(c.customer ORDER BY i.total DESC, i.invoice_id))[1] AS largest_debtor
FROM closings e
JOIN invoices i ON i.day_id <= e.day_id AND (i.paid_day_id IS NULL OR i.paid_day_id > e.day_id)
JOIN bands b ON e.day_id - i.day_id >= b.least_days
	AND (e.day_id - i.day_id <= b.most_days OR b.most_days IS NULL)
JOIN mysql.test.customers c USING (customer_id)
JOIN sqlite.main.cities y USING (city_id)
JOIN sqlite.main.regions g USING (region_id)
GROUP BY e.day, ROLLUP (g.country), b.band
ORDER BY 1, 2, 3;
