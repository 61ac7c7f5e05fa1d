-- The demo's first source: the ports and routes of an imaginary ferry line.
CREATE TABLE ports (code TEXT PRIMARY KEY, name TEXT NOT NULL, country TEXT NOT NULL);
INSERT INTO ports VALUES
	('FIHEL', 'Helsinki', 'Finland'), ('FITKU', 'Turku', 'Finland'),
	('EETLL', 'Tallinn', 'Estonia'), ('LVRIX', 'Riga', 'Latvia'),
	('SESTO', 'Stockholm', 'Sweden'), ('SEGOT', 'Göteborg', 'Sweden'),
	('SEKAA', 'Karlskrona', 'Sweden'), ('NOOSL', 'Oslo', 'Norway'),
	('DKCPH', 'Copenhagen', 'Denmark'), ('DKFDH', 'Frederikshavn', 'Denmark'),
	('DEKEL', 'Kiel', 'Germany'), ('PLGDY', 'Gdynia', 'Poland');

CREATE TABLE routes (
	id INTEGER PRIMARY KEY,
	name TEXT NOT NULL,
	origin TEXT NOT NULL REFERENCES ports,
	destination TEXT NOT NULL REFERENCES ports,
	minutes INTEGER NOT NULL
);
WITH crossing(id, origin, destination, minutes) AS (VALUES
	(1, 'FIHEL', 'EETLL', 120), (2, 'SEGOT', 'DKFDH', 210), (3, 'SESTO', 'FITKU', 660),
	(4, 'SESTO', 'FIHEL', 1020), (5, 'SEKAA', 'PLGDY', 630), (6, 'DKCPH', 'NOOSL', 1140),
	(7, 'DEKEL', 'NOOSL', 1200), (8, 'DEKEL', 'SEGOT', 870), (9, 'SESTO', 'EETLL', 960),
	(10, 'SESTO', 'LVRIX', 1050))
INSERT INTO routes
SELECT id, a.name || ' - ' || b.name, origin, destination, minutes
FROM crossing JOIN ports a ON a.code = origin JOIN ports b ON b.code = destination;

ANALYZE;
