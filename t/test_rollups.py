"""Rollups of store tables: their definitions, the rule that reads them, and their exactness."""

import os
import random
import re
from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest

from lib.answers import ask, difference, quoted
from lib.gateway import Gateway, add_user
from lib.lab import wait_until

STORE = {"store": {"connector.name": "store"}}
SALES = """sales (id int NOT NULL, at timestamp, seen timestamptz, country varchar(8), shop int2,
    paid bool, amount numeric(12, 2), exact numeric, units int, big bigint, weight float8,
    light real, wait interval, note text)"""
ROLLUPS = {
    "total": "count(*), sum(amount), max(note)",
    "country": "country, avg(amount), min(amount), max(amount), avg(units), avg(big), avg(exact)",
    "daily": "at::date, country, shop, paid, sum(amount), count(amount), sum(units), min(at)",
    "hourly": "date_trunc('hour', seen), avg(weight), max(weight), avg(light), sum(wait)",
}
# Each with the rollup that must answer it.
QUERIES = [
    ("total", "SELECT count(*), count(id), count(1), sum(amount), max(note) FROM sales"),
    ("country", "SELECT country, count(*), sum(amount), avg(amount), min(amount) FROM sales "
                "GROUP BY 1"),
    ("country", "SELECT sum(units), avg(units), sum(big), avg(big), sum(exact), avg(exact) "
                "FROM sales"),
    ("country", "SELECT DISTINCT country FROM sales"),
    ("country", "SELECT count(DISTINCT country) FROM sales"),
    ("country", "SELECT count(country), min(country), array_agg(DISTINCT country) FROM sales"),
    ("country", "SELECT count(*), max(amount) FROM sales WHERE country = 'nowhere'"),
    ("country", "SELECT left(country, 1), count(*) FROM sales GROUP BY 1 HAVING sum(units) > 9"),
    ("country", "SELECT avg(amount) FILTER (WHERE country < 'n'), avg(amount), "
                "count(*) FILTER (WHERE country IS NULL) FROM sales"),
    ("daily", "SELECT country, shop, grouping(country, shop), count(*), avg(amount), max(shop), "
              "count(DISTINCT paid) FROM sales GROUP BY CUBE (1, 2)"),
    ("daily", "SELECT at::date, min(at), count(at), bool_or(paid) FROM sales GROUP BY 1"),
    ("daily", "SELECT date_trunc('week', at), extract(year FROM at), sum(units) FROM sales "
              "WHERE paid GROUP BY 1, 2"),
    ("daily", "SELECT count(*) FROM sales WHERE at >= '2024-01-03' AND at < date '2024-01-09'"),
    ("daily", "SELECT shop, count(*) FROM sales WHERE at::date = '2024-01-04' GROUP BY 1"),
    ("daily", "SELECT count(*) FROM sales WHERE at::date BETWEEN '2024-01-02' AND '2024-01-05'"),
    ("hourly", "SELECT count(*) FROM sales WHERE date(seen) = '2024-01-04'"),
    (None, "SELECT count(*) FROM sales WHERE at::date = 'infinity'"),
    ("daily", "SELECT sum(units) FROM sales WHERE shop <> 0 AND 12 / shop > 4"),
    ("hourly", "SELECT date_trunc('day', seen), avg(weight), max(weight), avg(light), sum(wait) "
               "FROM sales GROUP BY 1"),
    (None, "SELECT count(*) FROM sales WHERE at >= '2024-01-03 12:00'"),
    (None, "SELECT count(*) FROM sales WHERE at <= '2024-01-03'"),
    (None, "SELECT date_trunc('hour', at), count(*) FROM sales GROUP BY 1"),
    (None, "SELECT max(at) FROM sales"),
    (None, "SELECT sum(shop) FROM sales"),
    (None, "SELECT count(DISTINCT amount) FROM sales"),
    (None, "SELECT count(*) FILTER (WHERE units > 3) FROM sales"),
    (None, "SELECT sum(amount) FROM sales WHERE amount > 0"),
    (None, "SELECT count(*) FROM sales WHERE shop > random() - 9"),
]


def options(rollups):
    return ", ".join(f"rollup_{name} = {quoted(text)}" for name, text in rollups.items())


def rollup_used(connection, sql):
    plan = "\n".join(row[0] for row in connection.execute(f"EXPLAIN {sql}"))
    found = re.search(r"from rollup (\w+)", plan)
    return found and found[1]


def random_row(rng):
    def time():
        return rng.choice([f"2024-01-{rng.randint(1, 12)} {rng.choice([0, 5, 23])}:"
                           f"{rng.choice([0, 29, 59])}"] * 30 + ["infinity", "0044-03-15 9:00 BC"])
    values = [time(), time(), rng.choice(["no", "NO", "se", "", "dk"]), rng.randint(0, 3),
              rng.random() < 0.5, rng.randint(-10**11, 10**11) / 100,
              rng.choice(["1", "0.250", "-7.5", "9" * 45] * 200 + ["NaN"]),
              rng.choice([2**31 - 1, 1, 5]), rng.choice([2**63 - 1, -3]),
              rng.choice([0.5, 8, -2.25] * 200 + ["NaN", "Infinity"]), rng.randint(0, 9) / 4,
              f"{rng.randint(0, 40)} days 3:00", f"note {rng.random()}"]
    cells = ["NULL" if rng.random() < 0.1 else quoted(str(value)) for value in values]
    return f"({rng.randint(0, 999)}, {', '.join(cells)})"


def insertion(rng, count):
    return "INSERT INTO sales VALUES " + ", ".join(random_row(rng) for _ in range(count))


def random_change(rng):
    def change():
        return rng.choice([insertion(rng, rng.choice([1, 3, 200]))] * 3 + [
            f"UPDATE sales SET country = 'fi', amount = -amount WHERE shop = {rng.randint(0, 3)}",
            f"DELETE FROM sales WHERE id % 7 = {rng.randint(0, 6)}",
            f"DELETE FROM sales WHERE country = '{rng.choice(['no', 'se'])}'"])
    return rng.choice([[change()]] * 6 + [
        ["TRUNCATE sales"], ["VACUUM sales"],
        ["BEGIN", change(), change(), rng.choice(["COMMIT", "ROLLBACK"])]])


@pytest.fixture(scope="module")
def store(lab):
    with Gateway(lab, STORE) as gateway:
        yield gateway


@pytest.fixture
def ours(store):
    with store.connect("store") as connection:
        yield connection
    store.run("DROP TABLE IF EXISTS sales, spans, t", dbname="store")


@pytest.fixture
def sales(ours):
    ours.execute(f"CREATE TABLE {SALES} WITH ({options(ROLLUPS)})")
    ours.execute(insertion(random.Random(1), 1000))
    return ours


def with_and_without(connection, sql):
    answer = ask(connection, sql)
    connection.execute("SET disabled_rules = use_rollup")
    plain = ask(connection, sql)
    connection.execute("RESET disabled_rules")
    return answer, plain


def check_same(connection, sql):
    answer, plain = with_and_without(connection, sql)
    assert not plain.sqlstate and not difference(plain, answer, False), sql


def test_the_smallest_rollup_that_suffices_answers(sales):
    assert [(rollup_used(sales, sql), sql) for _, sql in QUERIES] == QUERIES
    sales.execute("SET disabled_rules = use_rollup")
    assert not rollup_used(sales, QUERIES[0][1])


def test_answers_stay_those_of_postgresql_through_random_changes(ours, reference):
    rng = random.Random(os.environ.get("SEED", "1"))
    ours.execute(f"CREATE TABLE {SALES} WITH ({options(ROLLUPS)})")
    with reference.connect() as theirs:
        theirs.execute(f"CREATE TEMPORARY TABLE {SALES}")
        changes = [sql for _ in range(int(os.environ.get("CHANGES", 12)))
                   for sql in random_change(rng)]
        for change in ["SELECT", *changes]:
            assert ours.execute(change).rowcount == theirs.execute(change).rowcount
            for _, sql in QUERIES:
                expected = ask(theirs, sql)
                assert not expected.sqlstate, expected.message
                for answer in with_and_without(ours, sql):
                    assert not difference(expected, answer, False), sql


def test_a_cached_plan_holds_only_for_whole_periods(sales):
    for bound in ["2024-01-03 00:00", "2024-01-04 00:00", "2024-01-04 05:10", "2024-01-05 00:00"]:
        check_same(sales, f"SELECT count(*) FROM sales WHERE at >= '{bound}'")
    for unit in ["month", "day", "hour", "year"]:
        check_same(sales, f"SELECT date_trunc('{unit}', at), count(*) FROM sales GROUP BY 1")


def test_other_time_zones_use_a_rollup_of_instants_only_for_bounds(sales):
    by_day = "SELECT seen::date, count(*) FROM sales GROUP BY 1"
    bounded = "SELECT count(*) FROM sales WHERE seen >= '2024-01-03 5:30'"
    assert (rollup_used(sales, by_day), rollup_used(sales, bounded)) == ("hourly", None)
    check_same(sales, by_day)
    sales.execute("SET TimeZone = 'Asia/Kolkata'")
    assert (rollup_used(sales, by_day), rollup_used(sales, bounded)) == (None, "hourly")
    check_same(sales, by_day)
    check_same(sales, bounded)


def test_a_rollup_answers_below_a_join(ours):
    ours.execute("CREATE TABLE t WITH (rollup_k = 'k, avg(n)') AS "
                 "SELECT n % 5 AS k, n FROM generate_series(1, 200000) n")
    sql = ("SELECT name, count(*), avg(n) FROM t "
           "JOIN (VALUES (1, 'a'), (1, 'b'), (2, 'b')) v (k, name) USING (k) GROUP BY 1")
    assert rollup_used(ours, sql) == "k"
    check_same(ours, sql)


def test_a_sum_that_overflows_fails_the_query_and_not_the_insert(ours):
    ours.execute("CREATE TABLE t (k int, x float8) WITH (rollup_k = 'k, sum(x)')")
    ours.execute("INSERT INTO t VALUES (1, 1e308), (1, 1e308), (2, 1), (2, 2)")
    assert [a.sqlstate for a in with_and_without(ours, "SELECT sum(x) FROM t")] == ["22003"] * 2
    sql = "SELECT count(*), sum(x) FROM t WHERE k = 2"
    assert (rollup_used(ours, sql), ours.execute(sql).fetchall()) == ("k", [(2, 3)])
    ours.execute("CREATE TABLE spans (k int, x interval) WITH (rollup_k = 'k, sum(x)')")
    ours.execute("INSERT INTO spans VALUES (1, '100000000 years'), (1, '100000000 years')")
    assert [a.sqlstate for a in with_and_without(ours, "SELECT sum(x) FROM spans")] == ["22008"] * 2


def test_a_rollup_is_added_replaced_and_removed(store, ours):
    def files():
        return len(list(store.data.rglob("*rollup-*")))

    def listed():
        return ours.execute("SELECT table_name, rollup_name, definition, rows, table_rows, "
                            "bytes > 0 FROM system.metadata.rollups").fetchall()
    sql = "SELECT k, sum(n) FROM t GROUP BY 1"
    wait_until(lambda: not files())
    ours.execute("CREATE TABLE t AS SELECT n % 5 AS k, n FROM generate_series(1, 100) n")
    ours.execute("ALTER TABLE t SET (rollup_k = 'k, max(n)')")
    assert (files(), listed()) == (1, [("t", "k", "k, max(n)", 5, 100, True)])
    assert not rollup_used(ours, sql)
    ours.execute("ALTER TABLE t SET (rollup_k = ' K,SUM( \"n\" )')")
    assert rollup_used(ours, sql) == "k"
    check_same(ours, sql)
    ours.execute("ALTER TABLE t RESET (rollup_k)")
    assert (rollup_used(ours, sql), listed()) == (None, [])
    wait_until(lambda: not files())


def test_rows_that_were_on_their_way_when_it_was_added_count(store, ours):
    ours.execute("CREATE TABLE t (k int)")
    with store.connect("store") as other, other.transaction():
        other.execute("INSERT INTO t VALUES (1), (1), (2)")
        ours.execute("ALTER TABLE t SET (rollup_k = 'k')")
    sql = "SELECT k, count(*) FROM t GROUP BY 1 ORDER BY 1"
    assert (rollup_used(ours, sql), ours.execute(sql).fetchall()) == ("k", [(1, 2), (2, 1)])


def test_queries_and_writes_go_on_while_a_rollup_comes_and_goes(store, ours):
    def alter():
        for _ in range(8):
            store.run("ALTER TABLE t SET (rollup_k = 'k')", "ALTER TABLE t RESET (rollup_k)",
                      dbname="store")
    ours.execute("CREATE TABLE t AS SELECT 1 AS k")
    with ThreadPoolExecutor() as pool:
        altering, count = pool.submit(alter), 1
        while not altering.done():
            count += ours.execute("INSERT INTO t VALUES (1), (1)").rowcount
            assert ours.execute("SELECT k, count(*) FROM t GROUP BY 1").fetchall() == [(1, count)]
        altering.result()


def test_rollups_follow_changes_of_columns(ours):
    ours.execute("CREATE TABLE t (a int, k int, n int) WITH (rollup_k = 'k, sum(n), max(n)')")
    ours.execute("INSERT INTO t VALUES (0, 1, 10), (0, 1, 20), (0, 2, 5)")
    with pytest.raises(psycopg.errors.DependentObjectsStillExist, match=r"RESET \(rollup_k\)"):
        ours.execute("ALTER TABLE t DROP COLUMN n")
    for change in ["DROP COLUMN a", 'RENAME n TO "N, ""x"""', "RENAME k TO n", "ADD COLUMN a int",
                   "SET (rollup_a = 'a')"]:
        ours.execute(f"ALTER TABLE t {change}")
    ours.execute("INSERT INTO t VALUES (2, 1, 7)")
    for name, sql, rows in [
            ("k", 'SELECT n, sum("N, ""x""") FROM t GROUP BY 1 ORDER BY 1', [(1, 30), (2, 6)]),
            ("a", "SELECT a, count(*) FROM t GROUP BY 1 ORDER BY 1", [(7, 1), (None, 3)])]:
        assert (rollup_used(ours, sql), ours.execute(sql).fetchall()) == (name, rows)


def test_rights_on_columns_hold_for_their_rollups(lab, start_gateway):
    data = lab.folder("data")
    for user in ("ann", "--admin"), ("bob",):
        add_user(data, *user)
    gateway = start_gateway(STORE, args=(), data=data)
    (gateway.etc / "access.sql").write_text(
        "GRANT SELECT (k, n) ON store.public.t TO bob; GRANT SELECT ON system.metadata TO bob;")
    with gateway.connect("store", user="ann", password="x") as ann:
        ann.execute("CREATE TABLE t WITH (rollup_k = 'k, sum(n), sum(pay)') AS "
                    "SELECT 1 AS k, 2 AS n, 3 AS pay")
    with gateway.connect("store", user="bob", password="x") as bob:
        sql = "SELECT k, count(*), sum(n) FROM t GROUP BY 1"
        assert (rollup_used(bob, sql), bob.execute(sql).fetchall()) == ("k", [(1, 1, 2)])
        assert ask(bob, "SELECT sum(pay) FROM t").sqlstate == "42501"
        assert not bob.execute("TABLE system.metadata.rollups").fetchall()


def test_a_misspelt_option_is_refused(ours):
    with pytest.raises(psycopg.errors.InvalidParameterValue, match="rollup_NAME"):
        ours.execute("CREATE TABLE t (k int) WITH (rollups = 'k')")


@pytest.mark.parametrize("definition, sqlstate, words", [
    ("", "42601", "ends too soon"), ("country,", "42601", "ends too soon"),
    ("country sum(amount)", "42601", 'at "sum(amount)"'), ('"country', "42601", "syntax error"),
    ("sum(units + 1)", "42601", "List columns"), ("at::time", "42601", 'at "time"'),
    ("contry", "42703", 'meant "country"'), ("_row_id", "42703", "does not exist"),
    ("stddev(units)", "0A000", "stddev cannot be rolled up"), ("sum(note)", "42883", "sum(text)"),
    ("weight", "0A000", "cannot be a dimension"), ("exact", "0A000", "numeric(p,s)"),
    ("shop, shop", "42701", "more than once"), ("shop::date", "42804", "not a timestamp"),
    ("date_trunc('week', at)", "22023", "Days also answer for weeks")])
def test_a_bad_definition_is_refused(ours, definition, sqlstate, words):
    bad = options({"bad": definition})
    created = ask(ours, f"CREATE TABLE {SALES} WITH ({bad})")
    ours.execute(f"CREATE TABLE {SALES}")
    for answer in created, ask(ours, f"ALTER TABLE sales SET ({bad})"):
        assert answer.sqlstate == sqlstate
        assert 'rollup "bad"' in answer.message and words in answer.message
