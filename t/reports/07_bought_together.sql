-- Pairs of categories that share a receipt more often than chance would have it.
WITH baskets AS (
	SELECT DISTINCT s.receipt_id, p.category_id
	FROM pg.public.shop_sales s
	JOIN pg.public.products p USING (product_id)
	JOIN sqlite.main.calendar d USING (day_id)
	JOIN sqlite.main.shops h USING (shop_id)
	WHERE d.year = 2024 AND h.format IN ('mall', 'street')
), singles AS (
	SELECT category_id, count(*) AS receipts FROM baskets GROUP BY category_id
), pairs AS (
	SELECT a.category_id AS one, b.category_id AS other, count(*) AS receipts
	FROM baskets a JOIN baskets b ON a.receipt_id = b.receipt_id AND a.category_id < b.category_id
	GROUP BY 1, 2
)
SELECT k1.category, k2.category AS bought_with, pairs.receipts,
	round(pairs.receipts::numeric * (SELECT count(DISTINCT receipt_id) FROM baskets)
		/ (s1.receipts * s2.receipts), 3) AS lift
FROM pairs
JOIN singles s1 ON s1.category_id = one
JOIN singles s2 ON s2.category_id = other
JOIN sqlite.main.categories k1 ON k1.category_id = one
JOIN sqlite.main.categories k2 ON k2.category_id = other
WHERE pairs.receipts > (SELECT avg(receipts) FROM pairs)
ORDER BY lift DESC, 1, 2
LIMIT 40;
