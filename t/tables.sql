-- The tables that every test can read, in all three sources.

-- NULLs, repeats, text that differs only in case, accents or trailing spaces, and extremes.
CREATE TABLE each.items (id int, grp int, n bigint, price numeric(12,2), ratio float8,
	name varchar(40), note text, day date, at timestamp);
INSERT INTO each.items VALUES
	(1, 1, 10, 19.99, 0.5, 'apple', 'red', '2024-02-29', '2024-02-29 12:30:45.123456'),
	(2, 1, -10, 0.10, -2.25, 'Apple', 'Red', '2023-12-31', '2023-12-31 23:59:59'),
	(3, 1, NULL, 19.99, NULL, 'APPLE', NULL, NULL, '2024-01-01 00:00:00'),
	(4, 2, 0, 0, 0, 'apple ', '', '2000-01-01', '2000-01-01 00:00:00'),
	(5, 2, 10, -5.50, 1e100, 'äpple', ' ', '1999-12-31', NULL),
	(6, 2, 9223372036854775807, 9999999999.99, 1e-100, 'Zebra', '100%', '9999-12-31',
		'9999-12-31 23:59:59.999999'),
	(7, 3, -9223372036854775808, -9999999999.99, -1e100, 'zebra', 'a_b', '1000-01-01',
		'1000-01-01 00:00:00'),
	(8, NULL, 7, NULL, 0.1, NULL, 'it''s "quoted"', '1970-01-01', '1970-01-01 00:00:00'),
	(9, NULL, 7, 100, 3, '', 'back\slash', '2024-03-31', '2024-03-31 01:30:00'),
	(10, 3, 2147483648, 0.01, 0.5, '日本語', 'a text that is longer than twelve bytes',
		'2024-02-29', '2024-10-27 01:30:00'),
	(11, 5, 42, 42.42, 42, '🚢 ferry', 'a text that is longer than twelve bytes, too',
		'2025-06-15', '2025-06-15 08:00:00.5'),
	(12, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);

-- Joins items.grp: 4 has no items, 5 is missing here, and 3 is here twice.
CREATE TABLE each.kinds (id int, label varchar(20), weight int);
INSERT INTO each.kinds VALUES
	(1, 'apple', 10), (2, 'Fruit', NULL), (3, 'fruit', -1), (3, 'Zebra', 2147483647),
	(4, 'empty', 0), (NULL, NULL, -2147483648);

-- Several batches of rows.
CREATE TABLE each.events (id int, grp int, n bigint, amount numeric(10,2), tag varchar(30),
	day date);
INSERT INTO each.events
	SELECT i, nullif(i % 7, 6), nullif(i * 7919 % 1009 - 500, 0), nullif(i * 31 % 997, 5) / 4.0,
		(ARRAY['a', 'A', 'b', 'a tag with a long prefix ', NULL])[i % 5 + 1] || i % 13,
		date '2024-01-01' + i * 17 % 400
	FROM generate_series(1, 5000) i;
