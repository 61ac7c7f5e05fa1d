-- The demo's second source: a year of generated bookings, the same on every run.
CREATE TABLE bookings (
	id INTEGER PRIMARY KEY,
	route_id INTEGER NOT NULL,
	sails_on DATE NOT NULL,
	passengers INTEGER NOT NULL,
	vehicle TEXT,
	channel TEXT NOT NULL,
	fare DECIMAL(8, 2) NOT NULL
);

-- Three streams of pseudo-random numbers.  Short routes and the summer get the most bookings.
WITH RECURSIVE draw(id, a, b, c) AS (
	SELECT 1, 20240101, 19520719, 77003311
	UNION ALL
	SELECT id + 1, a * 48271 % 2147483647, b * 69621 % 2147483647, c * 16807 % 2147483647
	FROM draw WHERE id < 50000
), trip AS (
	SELECT id, c, 1 + min(a % 10, a / 10 % 10) AS route_id,
		iif(b % 3 = 0, 150 + b / 3 % 90, b / 3 % 366) AS day,
		1 + min(c % 5, c / 5 % 5) AS passengers,
		CASE WHEN a / 100 % 20 < 7 THEN 'car' WHEN a / 100 % 20 = 7 THEN 'bicycle' END AS vehicle
	FROM draw
)
INSERT INTO bookings
SELECT id, route_id, date('2024-01-01', day || ' days'), passengers, vehicle,
	CASE WHEN c / 25 % 10 < 6 THEN 'web' WHEN c / 25 % 10 < 9 THEN 'app' ELSE 'terminal' END,
	(passengers * (1900 + 1100 * route_id + c / 250 % 30 * 50) + iif(vehicle = 'car', 4500, 0))
		/ 100.0
FROM trip;

CREATE INDEX bookings_route ON bookings (route_id);
ANALYZE;
