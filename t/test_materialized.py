"""Materialized views: the statements against PostgreSQL's, and refreshes over time."""

import re
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import psycopg
import pytest

from lib.answers import ask, difference
from lib.gateway import METADATA_SECONDS, STORE, Gateway, add_user, run_ferryql
from lib.lab import HOST, program, wait_until
from lib.sources import PostgresDatabase
from subjects.gateway import peer_properties

# Each line runs on both servers, where `t` is a table that can be written.
SCRIPT = """
CREATE TABLE t (a int, b text, c numeric)
INSERT INTO t VALUES (1, 'x', 1.0), (2, 'y', 2.50), (2, NULL, NULL)
CREATE MATERIALIZED VIEW {0}m AS SELECT a, count(*), sum(c) AS data FROM t GROUP BY a WITH DATA
CREATE MATERIALIZED VIEW {0}m AS SELECT 1
CREATE MATERIALIZED VIEW IF NOT EXISTS {0}m AS SELECT 1
CREATE MATERIALIZED VIEW {0}n (p, q, r) AS SELECT 1, 2
CREATE MATERIALIZED VIEW {0}n AS SELECT 1 AS p, 2 AS p
CREATE MATERIALIZED VIEW {0}n AS SELECT ROW(1, 2)
CREATE MATERIALIZED VIEW {0}n AS SELECT 1 / (a - 1) FROM t
CREATE MATERIALIZED VIEW {0}n WITH (refresh_evry = '5 min') AS SELECT 1
CREATE UNLOGGED MATERIALIZED VIEW {0}n AS SELECT 1
TABLE n
INSERT INTO t VALUES (3, 'z', 3)
TABLE m
REFRESH MATERIALIZED VIEW m
SELECT * FROM m JOIN t USING (a) WHERE count = 1
CREATE MATERIALIZED VIEW {0}n (p) AS SELECT a, 'text', NULL AS z, ARRAY[data] FROM m WITH NO DATA
TABLE n
REFRESH MATERIALIZED VIEW CONCURRENTLY n
CREATE VIEW v AS SELECT p FROM n
TABLE v
SELECT relname, relkind, relispopulated FROM pg_class WHERE relname IN ('m', 'n', 'v')
SELECT matviewname, ispopulated, hasindexes FROM pg_matviews
SELECT tablename FROM pg_tables WHERE tablename IN ('m', 't')
SELECT table_name::text FROM information_schema.tables WHERE table_name IN ('m', 't', 'v')
SELECT table_name::text FROM information_schema.columns WHERE table_name IN ('m', 't', 'v')
SELECT table_name::text FROM information_schema.table_privileges WHERE table_name = 'm'
SELECT table_name::text FROM information_schema.column_privileges WHERE table_name = 'm'
CREATE TABLE u WITH (refresh_every = '5 min') AS SELECT 1
ALTER TABLE t SET (refresh_every = '5 min')
REFRESH MATERIALIZED VIEW n
TABLE n
TABLE v
REFRESH MATERIALIZED VIEW CONCURRENTLY n WITH NO DATA
REFRESH MATERIALIZED VIEW n WITH NO DATA
TABLE v
REFRESH MATERIALIZED VIEW v
REFRESH MATERIALIZED VIEW missing
ALTER MATERIALIZED VIEW IF EXISTS missing RESET (refresh_every)
DROP TABLE m
DROP VIEW {1}m
DROP MATERIALIZED VIEW v
DROP MATERIALIZED VIEW t
DROP MATERIALIZED VIEW missing
DROP MATERIALIZED VIEW IF EXISTS missing
INSERT INTO m VALUES (1)
DELETE FROM m
TRUNCATE m
ALTER TABLE m ADD COLUMN d int
DROP TABLE t
ALTER TABLE t DROP COLUMN c
ALTER TABLE t DROP COLUMN b
DROP MATERIALIZED VIEW m
DROP MATERIALIZED VIEW n
CREATE TEMP TABLE own (a int)
CREATE MATERIALIZED VIEW {0}o AS TABLE own
BEGIN READ ONLY
REFRESH MATERIALIZED VIEW m
ROLLBACK
INSERT INTO t VALUES (4, 4)
BEGIN
REFRESH MATERIALIZED VIEW m
REFRESH MATERIALIZED VIEW m
CREATE MATERIALIZED VIEW {0}o AS SELECT count(*) FROM m
TABLE o
SAVEPOINT s
DROP MATERIALIZED VIEW m CASCADE
TABLE o
ROLLBACK TO s
TABLE o
ROLLBACK
TABLE m
TABLE o
BEGIN ISOLATION LEVEL REPEATABLE READ
TABLE m
REFRESH MATERIALIZED VIEW m
TABLE m
COMMIT
DROP MATERIALIZED VIEW m CASCADE
TABLE v
SELECT count(*) FROM pg_matviews
DROP TABLE t
"""


def tagged(connection, sql):
    """The answer, or for a statement without rows its SQLSTATE or tag."""
    if re.match("SELECT|TABLE", sql):
        return ask(connection, sql), None
    result = connection.pgconn.exec_(sql.encode())
    return None, result.error_field(psycopg.pq.DiagnosticField.SQLSTATE) or result.command_status


@pytest.mark.parametrize("place", ["", "ferryql.public."])
def test_statements_do_what_they_do_in_postgresql(postgres_server, start_gateway, place):
    name = f"materialized_{len(place)}"
    postgres_server.plain.run(f"CREATE DATABASE {name}")
    gateway = start_gateway({"kept": STORE})
    faults = []
    with PostgresDatabase(postgres_server.port, name).connect() as reference, \
            gateway.connect() as ours:
        ours.execute("USE kept.public")
        for line in SCRIPT.strip().splitlines():
            if "{1}" in line and not place:
                continue
            expected, expected_tag = tagged(reference, line.format("", ""))
            got, tag = tagged(ours, line.format(place, place))
            fault = difference(expected, got, False) if expected else (
                tag != expected_tag and f"expected {expected_tag}, got {tag}")
            if fault:
                faults.append(f"{line}: {fault}")
    assert not faults, "\n".join(faults)


def state(gateway, columns):
    return gateway.run(
        f"SELECT {columns} FROM system.runtime.materialized_views WHERE table_name = 'm'")[0]


def test_no_store_is_made_before_it_is_needed(served):
    served.run("CREATE VIEW v AS SELECT 1", "TABLE pg_matviews", "SET max_staleness = '1min'",
               "TABLE v")
    assert not (served.data / "materialized").exists()
    served.run("CREATE MATERIALIZED VIEW m WITH (sort_key = 'b') AS TABLE shop.main.t")
    assert list((served.data / "materialized").glob("**/*.parquet"))
    for sql in ("CREATE VIEW m AS SELECT 1", "CREATE MATERIALIZED VIEW v AS SELECT 1"):
        with pytest.raises(psycopg.errors.DuplicateTable):
            served.run(sql)
    with pytest.raises(psycopg.errors.FeatureNotSupported, match="cannot hold"):
        served.run("CREATE MATERIALIZED VIEW shop.main.n AS SELECT 1")
    with pytest.raises(psycopg.errors.ReadOnlySqlTransaction):
        served.run("CREATE TABLE plain (a int)")


def test_a_cascade_reaches_into_another_store_unless_it_could_be_rolled_back(start_gateway):
    gateway = start_gateway({"kept": STORE})
    gateway.run("CREATE TABLE kept.public.t AS SELECT 1 AS a",
                "CREATE MATERIALIZED VIEW m WITH (rollup_all = 'a') AS TABLE kept.public.t")
    with pytest.raises(psycopg.errors.ActiveSqlTransaction):
        gateway.run("BEGIN", "DROP TABLE kept.public.t CASCADE")
    assert gateway.run("SELECT a, count(*) FROM m GROUP BY a") == [(1, 1)]
    with gateway.connect() as connection:
        connection.execute("DROP TABLE kept.public.t CASCADE", binary=True)
    assert gateway.run("TABLE pg_matviews") == []


def test_names_columns_and_settings_keep_their_meaning(lab, shop):
    with Gateway(lab, {"shop": shop}) as gateway:
        gateway.run("USE shop.main", "SET TimeZone = 'Asia/Tokyo'", "SET DateStyle = 'SQL, DMY'",
                    "CREATE MATERIALIZED VIEW m AS SELECT *, to_timestamp(a)::text AS at,"
                    " date '01/02/2024' AS day FROM t")
        before = gateway.run("TABLE m")
    assert before[0][2] == "01/01/1970 09:00:01 JST"
    shop.run("ALTER TABLE t ADD COLUMN c")
    done = run_ferryql("query", "--etc", gateway.etc, "--data", gateway.data,
                       "REFRESH MATERIALIZED VIEW m")
    assert not done.returncode, done.stderr
    with Gateway(lab, {"shop": shop}, data=gateway.data) as again:
        assert again.run("TABLE m") == before


def test_a_failed_refresh_keeps_the_rows_and_tells_why(served, shop):
    served.run("CREATE MATERIALIZED VIEW m AS SELECT 4 / a AS q FROM shop.main.t")
    first = state(served, "refreshed, rows, duration_ms > 0, age < '1 min', last_error")
    assert first[1:] == (2, True, True, None)
    shop.run("INSERT INTO t VALUES (0, 'z')")
    with pytest.raises(psycopg.errors.DivisionByZero):
        served.run("REFRESH MATERIALIZED VIEW m")
    assert sorted(served.run("TABLE m")) == [(2,), (4,)]
    assert state(served, "refreshed, last_error, last_error_at > refreshed") == (
        first[0], "division by zero", True)
    shop.run("UPDATE t SET a = 4 WHERE a = 0")
    served.run("REFRESH MATERIALIZED VIEW CONCURRENTLY m")
    assert state(served, "rows, last_error") == (3, None)
    shop.run("DROP TABLE t", "CREATE TABLE t (a REAL)")
    time.sleep(METADATA_SECONDS)
    with pytest.raises(psycopg.errors.DatatypeMismatch, match="now gives double"):
        served.run("REFRESH MATERIALIZED VIEW m")


def test_readers_see_one_refresh_or_another(served):
    served.run("CREATE MATERIALIZED VIEW m AS SELECT now(), i FROM generate_series(1, 70000) i")
    with ThreadPoolExecutor(3) as pool, served.connect() as reader:
        refreshes = [pool.submit(served.run, *["REFRESH MATERIALIZED VIEW m"] * 3)
                     for _ in range(3)]
        while not all(refresh.done() for refresh in refreshes):
            assert reader.execute("SELECT count(*), count(DISTINCT now) FROM m").fetchall() == [
                (70000, 1)]
        for refresh in refreshes:
            refresh.result()


def test_a_snapshot_keeps_the_rows_that_it_saw(served, shop):
    served.run("CREATE MATERIALIZED VIEW m AS TABLE shop.main.t")
    with served.connect() as reader:
        reader.execute("BEGIN ISOLATION LEVEL REPEATABLE READ")
        before = reader.execute("TABLE m").fetchall()
        shop.run("DELETE FROM t")
        served.run("REFRESH MATERIALIZED VIEW m")
        assert reader.execute("TABLE m").fetchall() == before != []


def test_a_crash_in_a_refresh_keeps_the_old_rows(lab, shop):
    gateway = Gateway(lab, {"shop": shop})
    gateway.run("CREATE MATERIALIZED VIEW m AS SELECT generate_series(1, a) FROM shop.main.t")
    shop.run("INSERT INTO t VALUES (2000000000, 'z')")
    with closing(gateway.connect()) as connection:
        connection.pgconn.send_query(b"REFRESH MATERIALIZED VIEW m")
        wait_until(lambda: gateway.run(
            "SELECT 1 FROM system.runtime.queries WHERE query LIKE 'REFRESH%' AND rows > 200000"))
        gateway.process.popen.kill()
        gateway.process.popen.wait()
    shop.run("UPDATE t SET a = 3 WHERE b = 'z'")
    with Gateway(lab, {"shop": shop}, data=gateway.data) as again:
        assert again.run("SELECT count(*) FROM m") == [(3,)]
        assert again.run("REFRESH MATERIALIZED VIEW m", "SELECT count(*) FROM m") == [(6,)]


def refresh_times(*gateways):
    """When each scheduled refresh that wrote rows began, in seconds."""
    return sorted(float(began) for gateway in gateways for began, in gateway.run(
        "SELECT extract(epoch FROM started) FROM system.runtime.queries"
        " WHERE address = 'schedule' AND rows > 0"))


def test_a_schedule_outlives_the_process_and_two_do_not_both_run_it(lab, shop):
    with Gateway(lab, {"shop": shop}) as first:
        first.run("CREATE MATERIALIZED VIEW m WITH (refresh_every = '1 hour')"
                  " AS SELECT 4 / a AS q FROM shop.main.t")
        assert state(first, "next_refresh - refreshed = refresh_every") == (True,)
        with pytest.raises(psycopg.errors.InvalidParameterValue, match="refresh_every"):
            first.run("ALTER MATERIALIZED VIEW m SET (refresh_every = 'often')")
        first.run("ALTER MATERIALIZED VIEW m SET (refresh_every = '1s')")
    shop.run("INSERT INTO t VALUES (4, 'z')")
    with Gateway(lab, {"shop": shop}, data=first.data) as one, \
            Gateway(lab, {"shop": shop}, data=first.data) as other:
        wait_until(lambda: len(refresh_times(one, other)) >= 3)
        times = refresh_times(one, other)
        assert min(later - earlier for earlier, later in zip(times, times[1:])) > 0.5
        assert one.run("SELECT count(*) FROM m") == [(3,)]
        shop.run("INSERT INTO t VALUES (0, 'z')")
        wait_until(lambda: state(one, "last_error") == ("division by zero",))
        one.run("ALTER MATERIALIZED VIEW m RESET (refresh_every)")
        assert state(one, "next_refresh, rows") == (None, 3)


def test_a_drain_waits_for_a_scheduled_refresh(lab, shop):
    with Gateway(lab, {"shop": shop}) as gateway:
        gateway.run("CREATE MATERIALIZED VIEW m WITH (refresh_every = '1s')"
                    " AS SELECT pg_sleep(0.5) IS NULL WITH NO DATA")
        wait_until(lambda: gateway.run("SELECT 1 FROM system.runtime.queries"
                                       " WHERE address = 'schedule'"))
        gateway.process.popen.terminate()
        gateway.process.popen.wait()
    done = run_ferryql("query", "--etc", gateway.etc, "--data", gateway.data, "TABLE m")
    assert not done.returncode, done.stderr


def test_psql_lists_and_describes_them(served):
    served.run("CREATE MATERIALIZED VIEW m WITH (refresh_every = '1 day')"
               " AS SELECT a FROM shop.main.t WITH DATA")
    text = subprocess.run(
        [program("psql"), "-XA", "-h", HOST, "-p", str(served.port), "-vON_ERROR_STOP=1", "-c",
         r"\dm+", "-c", r"\d+ m", "ferryql"], capture_output=True, text=True, check=True).stdout
    assert "public|m|materialized view|" in text
    assert "View definition:\nSELECT a FROM shop.main.t\n" in text
    assert "refresh_every=1 day" in text and "_row_id" not in text


def test_system_tables_and_other_gateways_know_of_them(served, start_gateway):
    served.run("CREATE MATERIALIZED VIEW m WITH (rollup_all = 'b')"
               " AS SELECT a::numeric(5, 2), b::varchar(3) FROM shop.main.t")
    for listing in "rollups", "segments":
        assert served.run(f"SELECT catalog_name, table_name, rows FROM system.metadata.{listing}"
                          ) == [("ferryql", "m", 2)]
    near = start_gateway({"far": peer_properties(served.port)})
    assert near.run("SHOW TABLES FROM far.public") == [("m",)]
    assert near.run("SHOW COLUMNS FROM far.public.m") == served.run("SHOW COLUMNS FROM m")
    assert near.run("SELECT max(a)::text FROM far.public.m") == [("2.00",)]


def with_users(lab, shop):
    data = lab.folder("data")
    for user in ("ann", "--admin"), ("bob",), ("eve",):
        add_user(data, *user)
    return Gateway(lab, {"shop": shop}, args=(), data=data)


def test_an_administrator_lends_nothing_to_the_view_that_they_refresh(lab, shop):
    with with_users(lab, shop) as gateway:
        (gateway.etc / "access.sql").write_text(
            "GRANT CREATE ON ferryql TO bob; GRANT SELECT ON system.runtime TO bob;")
        ann, bob = (gateway.connect(user=name, password="x") for name in ("ann", "bob"))
        with ann, bob:
            path = ask(ann, "SHOW search_path").rows
            for query in ("SELECT query FROM system.runtime.queries WHERE user_name = 'ann'",
                          "SELECT query FROM pg_stat_activity WHERE usename = 'ann'",
                          "SELECT 1 FROM information_schema.tables WHERE table_name = 't'",
                          f"SELECT 1 WHERE pg_terminate_backend({ann.info.backend_pid})",
                          "SELECT 1 WHERE set_config('search_path', 'other', false) = ''"):
                bob.execute(f"CREATE MATERIALIZED VIEW m AS {query} WITH NO DATA")
                ann.execute("REFRESH MATERIALIZED VIEW m")
                assert bob.execute("TABLE m").fetchall() == [], query
                bob.execute("DROP MATERIALIZED VIEW m")
            assert ask(ann, "SHOW search_path").rows == path


def test_a_refresh_has_the_present_rights_of_the_owner(lab, shop):
    with with_users(lab, shop) as gateway:
        grant = (gateway.etc / "access.sql").write_text
        grant("GRANT SELECT ON shop TO bob; GRANT CREATE ON ferryql TO bob;")
        ann, bob, eve = (gateway.connect(user=name, password="x") for name in ("ann", "bob", "eve"))
        with ann, bob, eve:
            create = "CREATE MATERIALIZED VIEW m AS SELECT current_user FROM shop.main.t LIMIT 1"
            assert ask(eve, create).sqlstate == "42501"
            bob.execute(create)
            assert ask(ann, "REFRESH MATERIALIZED VIEW m; TABLE m").rows == [("bob",)]
            assert ask(eve, "TABLE m").sqlstate == "42501"
            assert ask(eve, "TABLE pg_matviews").rows == []
            grant("GRANT SELECT ON ferryql.public.m, system.runtime TO eve;")
            assert ask(eve, "TABLE m").rows == ask(bob, "TABLE m").rows == [("bob",)]
            for sql in ("REFRESH MATERIALIZED VIEW m", "DROP MATERIALIZED VIEW m",
                        "ALTER MATERIALIZED VIEW m RESET (sort_key)"):
                assert "must be owner of materialized view" in ask(eve, sql).message
            assert "permission denied for table t" in ask(
                ann, "REFRESH MATERIALIZED VIEW m").message
            assert ask(eve, "SELECT definition, last_error FROM pg_matviews,"
                            " system.runtime.materialized_views").rows == [
                (None, "its refresh failed; its owner can see why")]
