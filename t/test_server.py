"""The server's sessions, and what it does when something goes wrong."""

import json
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

import psycopg
import pytest
from psycopg import errors

from lib.lab import HOST, wait_until
from lib.wire import Wire, error_of, kinds, query

ENDLESS = "SELECT n, repeat('x', 100) FROM generate_series(1, 2000000000) n"
JOIN = """SELECT a.id FROM pg.public.items a JOIN mysql.test.items b USING (id)
          JOIN sqlite.main.items c USING (id) WHERE a.id = %s"""


def threads_of(gateway):
    return len(list(Path(f"/proc/{gateway.process.pid}/task").iterdir()))


@pytest.fixture(scope="module")
def sleepers(pg):
    """Counts the source's statements that wait in the view `slow`."""
    pg.run("CREATE VIEW slow AS SELECT pg_sleep(60)::text AS done")
    yield lambda: pg.run("SELECT count(*) FROM pg_stat_activity WHERE wait_event = 'PgSleep'")[0][0]
    pg.run("DROP VIEW slow")


def test_settings_from_the_start_are_the_defaults(gateway):
    with gateway.connect(options="-c search_path=mysql__test --statement-timeout=5s") as connection:
        connection.execute("SET search_path = a; RESET ALL")
        assert connection.execute("SELECT current_setting('statement_timeout'), current_schema"
                                  " FROM items WHERE id = 1").fetchone() == ("5s", "mysql__test")


def test_sessions_share_plans_but_not_their_facts(gateway):
    sql = "SELECT pg_backend_pid(), current_setting('application_name')"
    for name in "ab":
        with gateway.connect(application_name=name) as connection:
            assert connection.execute(sql).fetchone() == (connection.info.backend_pid, name)


def test_show_rules(start_gateway, sqlite):
    gateway = start_gateway({"shop": {**sqlite.properties, "blacklist": "push_limit"}})
    rules = {row[0]: row[2:] for row in gateway.run("SET disabled_rules = push_join", "SHOW RULES")}
    assert rules["push_limit"] == ("on", "shop")
    assert rules["push_join"] == ("off", "")
    with pytest.raises(psycopg.Error, match="push_join"):
        gateway.run("SET disabled_rules = push_jion")


def test_explain_options(gateway):
    sql = "SELECT id FROM pg.public.items WHERE id = 1"
    assert "items" in json.dumps(gateway.run(f"EXPLAIN (ANALYZE, FORMAT JSON) {sql}")[0][0])
    assert gateway.run(f"EXPLAIN (COSTS off) {sql}") != gateway.run(f"EXPLAIN {sql}")
    assert gateway.run(f"PREPARE p AS {sql}", "EXPLAIN VERBOSE EXECUTE p")
    with pytest.raises(errors.SyntaxError):
        gateway.run(f"EXPLAIN (FAST) {sql}")


@pytest.mark.parametrize(("sql", "sqlstate"), [
    ("INSERT INTO pg.public.items (id) VALUES (99)", "25006"),
    ("EXPLAIN ANALYZE DELETE FROM pg.public.items", "25006"),
    ("COPY pg.public.items FROM STDIN", "25006"),
    ("UPDATE pg.public.items SET id = 1", "25006"),
    ("CREATE TABLE t (a int)", "25006"),
    ("DROP TABLE pg.public.items", "25006"),
    ("COPY (SELECT 1) TO '/tmp/file'", "0A000"),
    ("CREATE ROLE someone", "0A000"),
    ("BEGIN ISOLATION LEVEL SERIALIZABLE", "0A000"),
])
def test_refusals(gateway, sql, sqlstate):
    with pytest.raises(psycopg.Error) as caught:
        gateway.run(sql)
    assert caught.value.sqlstate == sqlstate


@pytest.mark.parametrize("catalog", ["pg.public", "mysql.test"])
@pytest.mark.parametrize(("level", "seen"), [("READ COMMITTED", 1), ("REPEATABLE READ", 0)])
def test_isolation(gateway, request, catalog, level, seen):
    source = request.getfixturevalue(catalog.split(".")[0])
    table = "ledger_" + level.split()[0].lower()
    source.run(f"CREATE TABLE {table} (n int)")
    with gateway.connect() as connection:
        count = f"SELECT count(*) FROM {catalog}.{table}"
        connection.execute(f"BEGIN ISOLATION LEVEL {level}; {count}")
        source.run(f"INSERT INTO {table} VALUES (1)")
        assert connection.execute(count).fetchone() == (seen,)
        connection.execute("COMMIT")
        assert connection.execute(count).fetchone() == (1,)


def test_a_table_that_changes_is_read_as_it_is_now(gateway, pg):
    pg.run("CREATE TABLE shifting (a int, b int)", "INSERT INTO shifting VALUES (1, 2)")
    assert gateway.run("SELECT * FROM pg.public.shifting") == [(1, 2)]
    pg.run("ALTER TABLE shifting DROP a, ALTER b TYPE text")
    assert gateway.run("SELECT * FROM pg.public.shifting") == [("2",)]


def test_cancel_stops_the_source_too(gateway, sleepers):
    with Wire(gateway.port, "pg") as wire:
        wire.cancel()
        wire.send(query("SELECT * FROM slow"))
        wait_until(sleepers)
        wire.cancel(dict(wire.greeting)["K"][:4] + b"else")
        assert sleepers()
        wire.cancel()
        assert error_of(wire.exchange())["C"] == "57014"
        wait_until(lambda: not sleepers())
        assert kinds(wire.exchange(query("SELECT 1"))) == "TDCZ"


@pytest.mark.parametrize("sql", ["SELECT pg_sleep(60)", f"SELECT count(*) FROM ({ENDLESS}) t"])
def test_statement_timeout(gateway, sql):
    with gateway.connect() as connection:
        connection.execute("SET statement_timeout = '1h'; SELECT 1; SET statement_timeout = 50")
        with pytest.raises(errors.QueryCanceled, match="statement timeout"):
            connection.execute(sql)
        connection.execute("RESET statement_timeout")
        assert connection.execute("SELECT 1 FROM pg_sleep(0.1)").fetchone() == (1,)


@pytest.mark.parametrize(("function", "busy", "sqlstate"), [
    ("cancel", True, "57014"), ("terminate", True, "57P01"), ("terminate", False, "57P01")])
def test_one_session_stops_another(gateway, sleepers, function, busy, sqlstate):
    with Wire(gateway.port, "pg") as wire:
        if busy:
            wire.send(query("SELECT * FROM slow"))
            wait_until(sleepers)
        pid = int.from_bytes(dict(wire.greeting)["K"][:4], "big")
        assert gateway.run(f"SELECT pg_{function}_backend({pid})") == [(True,)]
        replies = wire.exchange()
        assert error_of(replies)["C"] == sqlstate
        assert kinds(replies) == ("EZ" if function == "cancel" else "E")
        wait_until(lambda: not sleepers())


def test_a_source_that_goes_away_in_mid_result(gateway, pg):
    pg.run("CREATE VIEW endless AS SELECT generate_series(1, 2000000000), repeat('x', 1000)")
    with Wire(gateway.port, "pg") as wire:
        wire.exchange(query("TABLE endless"), until="D")
        pg.run("SELECT pg_terminate_backend(pid) FROM pg_stat_activity"
               " WHERE query ~ 'endless' AND pid <> pg_backend_pid()")
        assert "pg" in error_of(wire.exchange())["M"]
        assert kinds(wire.exchange(query("TABLE endless LIMIT 1"))) == "TDCZ"
    pg.run("DROP VIEW endless")


@pytest.mark.parametrize("sql", [
    "SELECT 1" + "+1" * 100_000, "SELECT " + "(" * 50_000 + "1" + ")" * 50_000,
    "SELECT " + "NOT " * 50_000 + "true", "SELECT 1" + " UNION ALL SELECT 1" * 50_000,
    "SELECT " + "(SELECT " * 5000 + "1" + ")" * 5000], ids=range(5))
def test_a_statement_that_is_too_deep_is_refused(gateway, sql):
    with Wire(gateway.port, "ferryql") as wire:
        assert error_of(wire.exchange(query(sql)))["C"] == "54001"
        assert kinds(wire.exchange(query("SELECT 1"))) == "TDCZ"


def test_an_abandoned_block_is_ended(gateway):
    setting = query("SET idle_in_transaction_session_timeout = 10")
    with Wire(gateway.port, "pg") as idle, Wire(gateway.port, "pg") as in_block:
        idle.exchange(setting)
        in_block.exchange(setting, query("BEGIN"), times=2)
        assert error_of(in_block.exchange())["C"] == "25P03"
        assert kinds(idle.exchange(query("SELECT 1"))) == "TDCZ"


def test_hanging_up_in_mid_wait_stops_the_source(gateway, sleepers):
    with Wire(gateway.port, "pg") as wire:
        wire.send(query("SELECT * FROM slow"))
        wait_until(sleepers)
    wait_until(lambda: not sleepers())


def test_hanging_up_in_mid_result_frees_the_connection(start_gateway):
    gateway = start_gateway({}, properties={"max-connections": 1})
    with Wire(gateway.port, "ferryql") as wire:
        assert kinds(wire.exchange(query(ENDLESS), until="D")) == "TD"
        with pytest.raises(psycopg.OperationalError, match="too many clients"):
            gateway.connect()

    def admitted():
        with Wire(gateway.port, "ferryql") as other:
            return kinds(other.greeting).endswith("Z")
    wait_until(admitted)


def test_a_client_that_does_not_read_holds_the_statement_back(gateway):
    with Wire(gateway.port, "ferryql") as wire:
        wire.exchange(query(f"SET statement_timeout = 300; {ENDLESS}"), until="D")
        time.sleep(0.5)
        replies = wire.exchange()
    assert error_of(replies)["C"] == "57014"
    assert len(replies) < 200_000


def test_broken_sources_fail_only_themselves(start_gateway, lab, mysql, sqlite):
    gateway = start_gateway({
        "down": {"connector.name": "postgresql", "connection-user": "test",
                 "connection-url": f"jdbc:postgresql://{HOST}:{lab.free_port()}/x"},
        "locked": {**mysql.properties, "connection-password": "hunter2"},
        "typo": {"connector.name": "sqlite", "connection-ulr": "x"},
        "fine": sqlite})
    with gateway.connect() as connection:
        for name, cause in ("down", "refused"), ("locked", "denied"), ("typo", "connection-url"):
            with pytest.raises(psycopg.Error, match=f"(?s){name}.*{cause}") as caught:
                connection.execute(f"SELECT * FROM {name}.test.items")
            assert "hunter2" not in str(caught.value)
        assert connection.execute("SELECT id FROM fine.main.items WHERE id = 1").fetchall()


def test_idle_connections_hold_no_thread(start_gateway):
    gateway = start_gateway({})
    with ExitStack() as stack:
        for _ in range(200):
            stack.enter_context(Wire(gateway.port, "ferryql")).exchange(query("SELECT 1"))
        assert threads_of(gateway) < 20


def test_more_busy_clients_than_threads(start_gateway):
    gateway = start_gateway({})
    with ExitStack() as stack:
        wires = [stack.enter_context(Wire(gateway.port, "ferryql")) for _ in range(530)]
        for wire in wires:
            wire.send(query("SELECT pg_sleep(0.5)"))
        assert {kinds(wire.exchange()) for wire in wires} == {"TDCZ"}


def test_many_clients_at_once(gateway):
    def work(key):
        with gateway.connect() as connection:
            return {connection.execute(JOIN, [key]).fetchone()[0] for _ in range(20)}
    keys = [1, 2, 3] * 4
    with ThreadPoolExecutor(len(keys)) as pool:
        assert list(pool.map(work, keys)) == [{key} for key in keys]


def test_stopping_tells_the_clients(start_gateway):
    gateway = start_gateway({})
    with Wire(gateway.port, "ferryql") as idle, Wire(gateway.port, "ferryql") as busy:
        idle.exchange(query(f"BEGIN; DECLARE c CURSOR FOR {ENDLESS}; FETCH c"))
        busy.send(query("SELECT pg_sleep(60)"))
        time.sleep(0.1)
        gateway.stop()
        assert [error_of(wire.exchange())["C"] for wire in (idle, busy)] == ["57P01"] * 2
