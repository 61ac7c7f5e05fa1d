"""What t/sql/query cannot compare: a source's spellings, parameters, hints and limits."""

import psycopg
import pytest

from lib.gateway import Gateway
from lib.sources import SQLite


@pytest.fixture(scope="module")
def mixed(lab):
    source = SQLite(lab.folder("sqlite") / "mixed.db")
    source.run('CREATE TABLE "Orders" ("OrderId" INTEGER, "Total" INTEGER)',
               'CREATE TABLE "Lines" (orderid INTEGER, "Item" TEXT)',
               "INSERT INTO Orders VALUES (1, 5), (2, 7)", "INSERT INTO Lines VALUES (2, 'x')")
    with Gateway(lab, {"shop": source}) as gateway, gateway.connect("shop") as connection:
        yield connection


@pytest.mark.parametrize("sql, names, rows", [
    ("SELECT orderid FROM orders ORDER BY orderid DESC", ["OrderId"], [(2,), (1,)]),
    ('SELECT main.orders.TOTAL FROM orders WHERE "Orders"."OrderId" = 1', ["Total"], [(5,)]),
    ("SELECT sum(t.total) FROM (SELECT * FROM orders) t", ["sum"], [(12,)]),
    ("SELECT item FROM orders JOIN lines USING (orderid)", ["Item"], [("x",)]),
    ("SELECT * FROM orders NATURAL JOIN lines", ["OrderId", "Total", "Item"], [(2, 7, "x")]),
    ("SELECT * FROM lines NATURAL JOIN orders", ["orderid", "Item", "Total"], [(2, "x", 7)]),
    ("SELECT (SELECT max(orderid) FROM orders) FROM (SELECT 9 AS orderid) t", ["max"], [(2,)]),
    ("SELECT * FROM native_query('shop', 'SELECT Item FROM Lines') n (a)", ["a"], [("x",)]),
])
def test_an_unquoted_name_matches_any_case(mixed, sql, names, rows):
    cursor = mixed.execute(sql)
    assert ([column.name for column in cursor.description], cursor.fetchall()) == (names, rows)


@pytest.mark.parametrize("sql, marked, hint", [
    ('SELECT "total" FROM orders', '"total"', '"Orders.Total"'),
    ("SELECT 1, o.totl FROM orders o", "o.totl", '"o.Total"'),
    ("SELECT total FROM orders a, orders b", "total", None),
    ("SELECT lines.item FROM lines l", "lines.item", 'alias "l"'),
    ("SELECT 'é', try_cast(1 AS integr)", "integr", "integer"),
    ("SELECT count(*), total FROM orders", "total", None),
])
def test_an_error_points_at_its_cause(mixed, sql, marked, hint):
    with pytest.raises(psycopg.ProgrammingError) as raised:
        mixed.execute(sql)
    assert int(raised.value.diag.statement_position) == sql.index(marked) + 1
    assert not hint or hint in raised.value.diag.message_hint


@pytest.mark.parametrize("sql", [
    "SELECT $1", "SELECT id FROM items WHERE name = $1 AND day < $2 LIMIT $3",
    "SELECT 1 FROM items WHERE id = ANY ($1) AND n IN ($2, $3) AND price BETWEEN $4 AND $5",
    "SELECT $1 UNION SELECT 1.5", "SELECT coalesce($1, n), $2::date + $3::int FROM items",
    "SELECT 1 FROM items WHERE (id, day) > ($1, $2) AND $3", "VALUES ($1, 1), (now(), $2)",
    "SELECT $1 IN (SELECT id FROM items), sum(1) OVER (ROWS $2 PRECEDING)", "SELECT $2::int",
])
def test_parameters_get_postgresqls_types(gateway, reference, sql):
    def describe(connection):
        with connection:
            failure = connection.pgconn.prepare(b"", sql.encode()).error_field(ord("C"))
            result = connection.pgconn.describe_prepared(b"")
            return failure or [result.param_type(i) for i in range(result.nparams)]
    assert describe(gateway.connect("pg")) == describe(reference.connect())


def nest(template, depth):
    sql = "random()"
    for _ in range(depth):
        sql = template.format(sql)
    return f"SELECT {sql}"


@pytest.mark.parametrize("sql", [
    nest("nullif({}, 1)", 60), nest("({} BETWEEN 0 AND 1)::int", 60),
    nest("CASE {} WHEN 1 THEN 1 WHEN 2 THEN 2 END", 60), nest("((1, {}, 1) < (1, 2, 3))::int", 60),
    "SELECT ARRAY[1" + ", (SELECT 1)" * 1500 + "]",
    "SELECT 1 ORDER BY 1" + ", 1" * 30000,
    "SELECT FROM " + ", ".join(f"(SELECT) t{i}" for i in range(1500)),
    "WITH t0 AS (SELECT 1), " + ", ".join(f"t{i + 1} AS (TABLE t{i})" for i in range(11000))
    + " TABLE t0",
], ids=lambda sql: sql[:20])
def test_a_query_that_would_grow_without_bound_is_refused(mixed, sql):
    with pytest.raises(psycopg.errors.StatementTooComplex):
        mixed.execute(sql)


def test_a_native_query_has_the_usual_search_path_and_only_reads(start_gateway, pg):
    with start_gateway({"pg": pg}).connect() as connection:
        for _ in range(2):
            assert connection.execute(
                "SELECT * FROM native_query('pg', 'SELECT max(id) FROM items')").fetchall() == [
                (12,)]
        assert connection.execute(
            "SELECT * FROM native_query('pg', 'SHOW transaction_read_only')").fetchall() == [
            ("on",)]
        for write in ("DELETE FROM items", "DELETE FROM items RETURNING id",
                      "WITH d AS (DELETE FROM items RETURNING id) TABLE d",
                      "EXPLAIN ANALYZE DELETE FROM items"):
            with pytest.raises(psycopg.errors.ReadOnlySqlTransaction):
                connection.execute(f"SELECT * FROM native_query('pg', '{write}')")
