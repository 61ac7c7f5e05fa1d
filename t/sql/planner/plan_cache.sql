-- Each run of statements has one shape, so all but the first may meet a cached plan.
SELECT id FROM each.items WHERE grp = 1;
SELECT id FROM each.items WHERE grp = 2;
SELECT id FROM each.items WHERE grp = 9999999999;
SELECT id FROM each.items WHERE grp = -2;
SELECT id FROM each.items WHERE name = 'apple';
SELECT id FROM each.items WHERE name = '🚢 ferry';
SELECT id FROM each.items WHERE note = 'red';
SELECT id FROM each.items WHERE note = 'it''s "quoted"';
SELECT id FROM each.items WHERE day < '2000-01-01';
SELECT id FROM each.items WHERE day < 'infinity';
SELECT id FROM each.items WHERE day < '0044-03-15 BC';
SELECT id FROM each.items WHERE day < 'no date';
SELECT id FROM each.items WHERE price < '1';
SELECT id FROM each.items WHERE price < 'NaN';
SELECT id FROM each.items WHERE grp >= 2.0;
SELECT id FROM each.items WHERE grp >= 2.2;
SELECT id FROM each.items WHERE grp >= 1.7;
SELECT id FROM each.items WHERE grp = 4 / 2;
SELECT id FROM each.items WHERE grp = 4 / 0;
SELECT id FROM each.items WHERE grp = nullif(2, 1);
SELECT id FROM each.items WHERE grp = nullif(2, 2);
SELECT id FROM each.items WHERE (grp = 1 AND id = 1) OR (grp = 1 AND id = 4);
SELECT id FROM each.items WHERE (grp = 1 AND id = 1) OR (grp = 2 AND id = 4);

-- These literals shape the plan.
SELECT id, grp FROM each.items WHERE id > 1 ORDER BY 1, 2 LIMIT 2;
SELECT id, grp FROM each.items WHERE id > 1 ORDER BY 2, 1 LIMIT 2;
SELECT id, grp FROM each.items WHERE id > 2 ORDER BY 2, 1 LIMIT 3;
SELECT price::numeric(12,1), 'a' FROM each.items WHERE id = 1;
SELECT price::numeric(12,0), 'b' FROM each.items WHERE id = 1;
SELECT id FROM each.items WHERE name LIKE 'app%';
SELECT id FROM each.items WHERE name LIKE '%ple';
SELECT grp + 1 FROM each.items GROUP BY grp + 1;
SELECT grp + 1 FROM each.items GROUP BY grp + 2;

-- So do settings.
SELECT id FROM each.items WHERE at > timestamptz '2024-02-29 12:00+00' AND id <> 6;
SET TimeZone = 'Asia/Tokyo';
SELECT id FROM each.items WHERE at > timestamptz '2024-02-29 12:00+00' AND id <> 6;
SELECT id FROM each.items WHERE day = '01/02/2024'::date + 28;
SET DateStyle = 'ISO, DMY';
SELECT id FROM each.items WHERE day = '01/02/2024'::date + 28;
