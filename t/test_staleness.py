"""max_staleness: answers from materialized views and from the result cache."""

import random
import re
import time

import psycopg
import pytest

from lib.answers import ask, difference
from lib.gateway import STORE, Gateway, add_user, run_ferryql
from lib.sources import SQLite
from lib.web import Web

TOLERANT = "SET max_staleness = '1h'"
SEED = 10
TOP = "SELECT id, price FROM items WHERE price < 1000 ORDER BY price DESC, id LIMIT 5"
OUTER = ("SELECT i.id, k.known FROM items i LEFT JOIN"
         " (SELECT id, coalesce(weight, 0) AS known FROM kinds) k ON k.id = i.grp")
RANKED = "SELECT id, rank() OVER (PARTITION BY grp ORDER BY price) FROM items"
CORRELATED = ("SELECT id FROM items i WHERE price > (SELECT avg(price) FROM items WHERE"
              " grp = i.grp) AND EXISTS (SELECT FROM kinds WHERE kinds.id = i.grp)")
TWICE = ("WITH w AS (SELECT grp, max(day) AS last FROM items GROUP BY 1)"
         " SELECT a.grp, b.last FROM w a JOIN w b ON a.grp < b.grp")
UNITED = "SELECT name FROM items UNION SELECT label FROM kinds"
CLIMB = ("WITH RECURSIVE r (k) AS (SELECT 11 UNION SELECT id - 2 FROM items JOIN r ON id = k)"
         " TABLE r")
VIEWS = {
    "totals": "SELECT grp, tag, day, count(*) AS c, count(n) AS cn, sum(n) AS sn, min(n) AS low,"
              " max(amount) AS high, sum(amount) AS total, count(amount) AS ca FROM events"
              " GROUP BY 1, 2, 3 ORDER BY 3",
    "recent": "SELECT id, grp, n, amount * 2 AS twice, day FROM events WHERE id > 2000",
    "labelled": "SELECT e.id, e.grp, e.n, k.label FROM events e JOIN kinds k ON k.id = e.grp"
                " WHERE e.tag IN ('a1', 'A2', 'b3')",
    "spread": "SELECT grp, avg(price), count(DISTINCT name), sum(ratio) FROM items GROUP BY grp",
    "scales": "SELECT round(price, id % 3) AS p, count(*) FROM items GROUP BY 1",
    "overall": "SELECT count(*), max(weight) FROM kinds",
    "busy": "SELECT label, count(*) FROM kinds GROUP BY 1 HAVING count(*) > 5",
    "pairs": "SELECT a.id AS a, b.id AS b FROM kinds a, kinds b WHERE a.weight < b.weight",
    "timed": "SELECT id FROM items WHERE day < now()",
    "lucky": "SELECT note FROM items WHERE random() < 2",
    "top": TOP, "outside": OUTER, "ranked": RANKED, "correlated": CORRELATED, "twice": TWICE,
    "united": UNITED, "climb": CLIMB,
}
# Each query, and the views that answer it.
CASES = [
    *((query, name) for name, query in VIEWS.items() if name not in ("timed", "lucky", "totals")),
    (VIEWS["timed"], ""),
    (VIEWS["lucky"], ""),
    (f"SELECT price FROM ({TOP}) t WHERE id > 1", "top"),
    (TOP.replace("LIMIT 5", "LIMIT 6"), ""),
    (CLIMB.replace("id - 2", "id - 3"), ""),
    (OUTER + " WHERE k.known IS NULL", "outside"),
    ("SELECT i.id, coalesce(weight, 0) FROM items i LEFT JOIN kinds k ON k.id = i.grp", ""),
    (RANKED.replace("BY price", "BY price DESC"), ""),
    ("SELECT n, 2 * id FROM events WHERE 2000 < id AND grp = 1 ORDER BY id LIMIT 3", "recent"),
    ("SELECT amount * 2 FROM events WHERE id IN (2001, 3000)", "recent"),
    ("SELECT id FROM events WHERE id >= 2000", ""),
    ("SELECT id FROM events WHERE id > 2000 OR grp = 1", ""),
    ("SELECT amount FROM events WHERE id > 2000", ""),
    ("SELECT k.id, label FROM kinds k, events e WHERE e.grp = k.id AND tag = 'a1'", ""),
    ("SELECT k.id, label FROM kinds k, events e WHERE e.grp = k.id"
     " AND tag IN ('a1', 'A2', 'b3')", "labelled"),
    ("SELECT i.name, e.n FROM events e JOIN items i ON i.id = e.id - 2000 WHERE e.id > 2000",
     "recent"),
    ("SELECT b.id, a.id FROM kinds a, kinds b WHERE b.weight < a.weight", "pairs"),
    ("SELECT count(*), sum(n), avg(n), avg(amount) FROM events WHERE grp = 99", "totals"),
    ("SELECT grp, tag, count(*), grouping(grp) FROM events GROUP BY ROLLUP (grp, tag)", "totals"),
    ("SELECT date_trunc('month', day), sum(amount) FROM events GROUP BY 1", "totals"),
    ("SELECT grp, count(DISTINCT n) FROM events GROUP BY 1", ""),
    ("SELECT grp, sum(n) FROM events WHERE n > 0 GROUP BY 1", ""),
    ("SELECT count(DISTINCT name), avg(price) FROM items WHERE grp < 3 GROUP BY grp", "spread"),
    ("SELECT sum(ratio) FROM items WHERE grp = 1", ""),
    ("SELECT count(DISTINCT name) FROM items", ""),
    ("SELECT count(*) FROM items WHERE round(price, id % 3) > 1", "scales"),
    ("SELECT round(price, id % 3)::text, count(*) FROM items GROUP BY 1", ""),
    ("SELECT count(*) FROM kinds WHERE false", ""),
    ("SELECT count(*) FROM kinds GROUP BY label", ""),
    (f"SELECT (SELECT count(*) FROM kinds), * FROM ({UNITED}) u", "overall united"),
]


@pytest.fixture(scope="module")
def viewed(lab, pg):
    """A connection to a gateway that has VIEWS, and no result cache to hide them."""
    with Gateway(lab, {"pg": pg}, {"result-cache.max-size": "0B"}) as gateway, \
            gateway.connect("pg") as connection:
        for name, query in VIEWS.items():
            connection.execute(f"CREATE MATERIALIZED VIEW {name} AS {query}")
        connection.execute(TOLERANT)
        yield connection


def views_used(connection, query):
    plan = ask(connection, f"EXPLAIN {query}")
    assert not plan.sqlstate, plan.message
    return " ".join(sorted(re.findall(r"use_materialized_view reads \w+\.public\.(\w+)",
                                      str(plan.rows))))


def compare(ours, reference, query):
    ordered = bool(re.search(r"ORDER BY [^()]*$", query))
    return difference(ask(reference, query), ask(ours, query), ordered)


def test_views_answer_just_the_queries_that_follow_from_them(viewed, reference):
    with reference.connect() as theirs:
        assert [(query, views_used(viewed, query), compare(viewed, theirs, query))
                for query, _ in CASES] == [(query, views, None) for query, views in CASES]


def random_query(chance):
    def some(*choices, most=2):
        return chance.sample(choices, chance.randint(0, most))

    conditions = some("grp = 2", "grp IS NULL", "grp > 9", "tag < 'b'", "day >= '2024-06-01'",
                      "id > 2000", "id >= 2000", "id > 3500", "id = 2500", "id < 2500", "n > 0",
                      "(grp = 1 OR tag = 'a1')", "grp <> 0 AND 6 / grp > 2", "false")
    where = f" WHERE {' AND '.join(conditions)}" if conditions else ""
    keys = some("grp", "tag", "day", "grp % 2", "extract(month FROM day)", "lower(tag)")
    if chance.random() < 0.2:
        return (f"SELECT {', '.join(['id', 'amount * 2', *keys])} FROM events{where}"
                " ORDER BY id LIMIT 50")
    calls = some("count(n)", "sum(n)", "min(n)", "max(amount)", "sum(amount)", "avg(amount)",
                 "avg(n)", "max(n)", "sum(amount * 2)", "count(*) FILTER (WHERE grp = 1)", most=3)
    columns = ", ".join(f"{each} AS c{i}" for i, each in enumerate(["count(*)", *keys, *calls]))
    grouping = chance.choice(["{}", "{}", "{}", "CUBE ({})"]).format(", ".join(keys))
    query = (f"SELECT {columns} FROM events{where}" + (f" GROUP BY {grouping}" if keys else "")
             + chance.choice(["", "", " HAVING count(*) > 3", " HAVING sum(n) IS NULL"]))
    return chance.choice(["{}", "{}", "SELECT * FROM ({}) q LEFT JOIN kinds k ON k.id = q.c0",
                          "SELECT max(c0) FROM ({}) q"]).format(query)


def test_random_queries_give_what_they_give_unrewritten(viewed, reference):
    chance = random.Random(SEED)
    queries = [random_query(chance) for _ in range(120)]
    with reference.connect() as theirs:
        assert not [(query, fault) for query in queries
                    if (fault := compare(viewed, theirs, query))]
    assert sum(bool(views_used(viewed, query)) for query in queries) > 35


@pytest.fixture
def shop(lab):
    source = SQLite(lab.folder("sqlite") / "shop.db")
    source.run("CREATE TABLE t (a INTEGER)", "INSERT INTO t VALUES (1), (2)")
    return source


@pytest.fixture
def served(start_gateway, shop):
    return start_gateway({"shop": shop, "kept": STORE})


SUM = "SELECT sum(a) FROM shop.main.t"


def one(connection, sql, *arguments, **options):
    return connection.execute(sql, arguments or None, **options).fetchone()[0]


def test_a_view_serves_only_while_it_is_fresh_enough(served, shop):
    with served.connect() as connection:
        connection.execute(f"SET max_staleness = '1 second'; PREPARE s AS {SUM}")
        assert one(connection, SUM.lower()) == 3
        connection.execute(f"CREATE MATERIALIZED VIEW kept.public.m AS {SUM}")
        shop.run("INSERT INTO t VALUES (4)")
        assert served.run(SUM) == [(7,)]
        assert served.run(TOLERANT, "SET disabled_rules = use_materialized_view", SUM) == [(7,)]
        assert served.run(TOLERANT, f"CREATE TEMP TABLE c AS {SUM}", "TABLE c") == [(7,)]
        assert served.run(TOLERANT, "BEGIN ISOLATION LEVEL REPEATABLE READ", SUM) == [(7,)]
        time.sleep(0.4)
        assert one(connection, "EXECUTE s") == one(connection, SUM) == 3
        time.sleep(0.65)
        assert one(connection, "EXECUTE s") == one(connection, SUM) == 7


def test_no_form_of_write_takes_an_old_answer(served, shop):
    served.run(f"CREATE MATERIALIZED VIEW m AS {SUM}")
    shop.run("INSERT INTO t VALUES (4)")
    with served.connect() as connection:
        connection.execute(f"{TOLERANT}; CREATE TEMP TABLE c (sum numeric)")
        assert one(connection, SUM) == 3
        insert = f"INSERT INTO c {SUM}"
        for sql in (insert, f"EXPLAIN ANALYZE {insert}", f"PREPARE i AS {insert}; EXECUTE i",
                    "EXPLAIN ANALYZE EXECUTE i", f"UPDATE c SET sum = ({SUM})"):
            connection.execute(sql)
            assert connection.execute("SELECT DISTINCT * FROM c").fetchall() == [(7,)], sql
        connection.execute(f"PREPARE s AS {SUM}")
        for sql in (SUM.replace("FROM", "INTO TEMP d FROM"), "CREATE TEMP TABLE d AS EXECUTE s",
                    f"EXPLAIN ANALYZE CREATE TEMP TABLE d AS {SUM}"):
            connection.execute(sql, binary=True)
            assert one(connection, "TABLE d") == 7, sql
            connection.execute("DROP TABLE d")


def test_a_view_that_another_process_empties_answers_nothing(served):
    with served.connect() as connection:
        connection.execute(f"{TOLERANT}; CREATE MATERIALIZED VIEW m AS {SUM}")
        assert views_used(connection, SUM) == "m"
        run_ferryql("query", "--etc", served.etc, "--data", served.data,
                    "REFRESH MATERIALIZED VIEW m WITH NO DATA", check=True)
        assert one(connection, SUM) == 3


def test_a_view_must_mean_what_the_query_does(served):
    dated = "SELECT to_timestamp(a)::date FROM shop.main.t"
    with served.connect() as connection:
        connection.execute(f"{TOLERANT}; CREATE VIEW v AS {SUM}")
        connection.execute(f"CREATE MATERIALIZED VIEW m AS {dated};"
                           "CREATE MATERIALIZED VIEW n AS TABLE v")
        assert views_used(connection, f"SELECT * FROM v, ({dated}) d") == "m n"
        connection.execute("SET TimeZone = 'America/Lima'")
        assert views_used(connection, f"SELECT * FROM v, ({dated}) d") == "n"
        assert one(connection, "TABLE v") == 3
        connection.execute(f"CREATE OR REPLACE VIEW v AS {SUM} WHERE a > 1")
        assert one(connection, "TABLE v") == 2


def cache_counts(gateway):
    return gateway.run("SELECT hits, entries FROM system.runtime.caches WHERE name = 'results'")[0]


def test_results_are_kept_by_all_that_they_depend_on(served, shop):
    over = SUM + " WHERE a > %s"
    with served.connect() as connection:
        assert one(connection, SUM) == 3 and cache_counts(served) == (0, 0)
        connection.execute(TOLERANT)
        assert [one(connection, SUM), one(connection, over, 1)] == [3, 2]
        shop.run("INSERT INTO t VALUES (4)")
        assert [one(connection, SUM, binary=True), one(connection, over, 1)] == [3, 2]
        assert cache_counts(served) == (2, 2)
        assert one(connection, over, 0) == 7
        connection.execute("SET TimeZone = 'Asia/Tokyo'")
        assert one(connection, SUM) == 7
        connection.execute("RESET TimeZone; SET max_staleness = '1ms'")
        assert one(connection, SUM) == 7
    assert 'ferryql_cache_hits_total{cache="results"} 2' in Web(served).get("/metrics").text


def test_cursors_and_copy_read_a_kept_result_whole(served):
    series = "SELECT i, 'a text of some length ' || i FROM generate_series(1, 7000) i"
    with served.connect() as connection:
        connection.execute(TOLERANT)
        for _ in range(2):
            connection.execute(f"DECLARE c SCROLL CURSOR WITH HOLD FOR {series}")
            assert [one(connection, f"FETCH {to} c") for to in ("LAST", "ABSOLUTE 3000")] == [
                7000, 3000]
            connection.execute("CLOSE c")
            with connection.cursor().copy(f"COPY ({series}) TO STDOUT") as copy:
                assert len(list(copy.rows())) == 7000
    assert cache_counts(served) == (2, 2)


def test_what_depends_on_the_occasion_or_is_not_whole_is_not_kept(served):
    with served.connect() as connection:
        connection.execute(f"CREATE TEMP TABLE own AS SELECT 1; {TOLERANT}")
        for sql in ("SELECT random()", "SELECT now()", "SELECT current_date", "TABLE own",
                    "SELECT 'today'::date", "SELECT current_setting('jit')", "TABLE pg_settings",
                    "SELECT '{now}'::text[]::timestamp[]",
                    "SELECT age(timestamp '2000-01-01')", "SELECT 'pg_class'::regclass",
                    "SELECT 1 / (9000 - i) FROM generate_series(1, 9000) i",
                    "SELECT repeat('x', 1000) || i FROM generate_series(1, 9000) i",
                    "BEGIN; DECLARE c CURSOR FOR SELECT generate_series(1, 9000); FETCH c; END",
                    f"BEGIN; CREATE TABLE kept.public.w (a int); {SUM}; ROLLBACK"):
            ask(connection, sql)
            assert cache_counts(served) == (0, 0), sql


def test_a_write_through_the_gateway_shows_at_once(start_gateway, shop):
    gateway = start_gateway({"shop": {**shop.properties, "allow-writes": "true"}, "kept": STORE},
                            properties={"max-staleness": "1h"})
    web = Web(gateway)
    gateway.run("CREATE TABLE kept.public.t AS TABLE shop.main.t")
    for table in "shop.main.t", "kept.public.t":
        count = f"SELECT count(*)::int FROM {table}"
        hits = cache_counts(gateway)[0]
        assert web.rows(count) == web.rows(count) == [[2]] and cache_counts(gateway)[0] == hits + 1
        gateway.run(f"INSERT INTO {table} VALUES (3)")
        assert web.rows(count) == [[3]]


def test_old_answers_follow_the_rights(lab, shop):
    data = lab.folder("data")
    for user in ("ann", "--admin"), ("bob",):
        add_user(data, *user)
    with Gateway(lab, {"shop": shop}, {"max-staleness": "1h"}, args=(), data=data) as gateway, \
            gateway.connect(user="ann", password="x") as ann, \
            gateway.connect(user="bob", password="x") as bob:
        def grant(objects):
            (gateway.etc / "access.sql").write_text(f"GRANT SELECT ON {objects} TO bob;")

        ann.execute(f"CREATE MATERIALIZED VIEW m AS {SUM}")
        shop.run("INSERT INTO t VALUES (4)")
        assert one(ann, SUM) == 3
        grant("shop")
        assert one(bob, SUM) == 7
        grant("shop, ferryql")
        assert one(bob, SUM) == 3
        grant("ferryql")
        with pytest.raises(psycopg.errors.InsufficientPrivilege):
            bob.execute(SUM)
