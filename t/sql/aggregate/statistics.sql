-- Integers and numerics give exact numerics.
SELECT grp, variance(n), var_pop(n), stddev(n), stddev_pop(n), var_samp(price), stddev_samp(price),
	var_pop(id), stddev(id::int2) FROM each.items GROUP BY grp;
SELECT variance(amount), stddev(amount), var_pop(n), stddev_pop(amount * 1e30), stddev(1.50),
	variance(CASE WHEN grp > 2 THEN amount ELSE 0 END), stddev(amount / id) FROM events;
SELECT variance(id), stddev_pop(price), var_pop(ratio), stddev(ratio) FROM items WHERE id < 0;
SELECT g, variance(x), stddev_pop(x), variance(x::float8), stddev_pop(x::float8)
	FROM (VALUES (1, 1.0), (1, 'NaN'), (2, 'Infinity'), (3, 1), (3, '-Infinity'), (4, 5)) t(g, x)
	GROUP BY g;

-- A large mean does not swamp a small spread.
SELECT grp, variance(amount::float8), stddev_pop(n::real), round(var_pop(1e9 + n::float8))
	FROM each.events GROUP BY grp;
SELECT variance(x) FROM (VALUES (1e200::float8), (-1e200)) t(x);

SELECT grp, regr_count(y, x), regr_avgx(y, x), regr_avgy(y, x), regr_sxx(y, x), regr_syy(y, x),
	regr_sxy(y, x), regr_slope(y, x), regr_intercept(y, x), regr_r2(y, x), covar_pop(y, x),
	covar_samp(y, x), corr(y, x)
	FROM (SELECT grp, id + n + 1000 AS y, id + amount AS x FROM events) t GROUP BY grp;

-- No pair, one pair, a constant on either side, an infinity.
SELECT g, regr_count(y, x), regr_avgx(y, x), regr_sxx(y, x), regr_sxy(y, x), regr_slope(y, x),
	regr_intercept(y, x), regr_r2(y, x), covar_pop(y, x), covar_samp(y, x), corr(y, x)
	FROM (VALUES (0, NULL, 1::float8), (1, 1, 2), (2, 1, 5), (2, 2, 5), (3, 4, 1), (3, 4, 2),
		(4, 1, 1), (4, 2, 'Infinity')) t(g, y, x) GROUP BY g;
