-- Each of these stands for a fault that the query generator found.
SELECT string_agg(DISTINCT (SELECT min(label) FROM kinds k WHERE k.id = i.grp), ','
	ORDER BY (SELECT min(label) FROM kinds k WHERE k.id = i.grp))
FROM items i;
