-- Customers who bought in a shop, took it back, and then ordered the same kind of thing online.
SELECT k.department, n.reason, h.format, count(*) AS cases,
	round(avg(ordered.day - returned.day), 1) AS days_between,
	sum(r.refund) AS refunded, sum(o.amount) AS ordered,
	count(*) FILTER (WHERE q.brand = p.brand) AS same_brand
FROM pg.public.shop_sales s, pg.public.shop_returns r, mysql.test.online_sales o,
	sqlite.main.calendar bought, sqlite.main.calendar returned, sqlite.main.calendar ordered,
	pg.public.products p, pg.public.products q, sqlite.main.categories k, sqlite.main.categories j,
	sqlite.main.shops h, sqlite.main.reasons n, mysql.test.customers c
WHERE r.receipt_id = s.receipt_id AND r.line = s.line AND o.customer_id = r.customer_id
	AND bought.day_id = s.day_id AND returned.day_id = r.day_id AND ordered.day_id = o.day_id
	AND p.product_id = s.product_id AND q.product_id = o.product_id
	AND k.category_id = p.category_id AND j.category_id = q.category_id
	AND h.shop_id = s.shop_id AND n.reason_id = r.reason_id AND c.customer_id = r.customer_id
	AND j.department = k.department AND c.segment <> 'pro'
	AND bought.year = 2023 AND ordered.day BETWEEN returned.day AND returned.day + 90
GROUP BY k.department, n.reason, h.format
ORDER BY cases DESC, 1, 2, 3;
