"""Many clients and greedy ones: the queue, the caps on sources, tags, poolers and time-outs."""

import re
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing

import psycopg
import pytest

from lib.answers import ask
from lib.lab import wait_until
from lib.servers import ROWS, start_pgbouncer
from lib.wire import Wire, error_of, kinds, query, startup

# It holds its place, and no core, for as long as its client does not read.
ENDLESS = "SELECT n, repeat('x', 100) FROM generate_series(1, 2000000000) n"
LONG = "SELECT count(*) FROM generate_series(1, 1000000) n WHERE n % 7 = 1"


@pytest.fixture
def wires():
    """Opens a connection as some user, and sends it a statement."""
    with ExitStack() as stack:
        def begin(gateway, user, sql):
            wire = stack.enter_context(Wire(gateway.port))
            wire.greeting = wire.exchange(startup(user=user, database="ferryql"))
            wire.send(query(sql))
            return wire
        yield begin


def occupy(wires, gateway, user, sql=ENDLESS):
    wire = wires(gateway, user, sql)
    assert kinds(wire.exchange(until="DE"))[-1] == "D"
    return wire


def queued(gateway):
    return [user for user, in gateway.run(
        "SELECT usename FROM pg_stat_activity WHERE wait_event = 'AdmissionQueue' ORDER BY pid")]


def enqueue(wires, gateway, user, sql=LONG):
    before = queued(gateway)
    wire = wires(gateway, user, sql)
    wait_until(lambda: queued(gateway) == [*before, user])
    return wire


def test_the_queue_is_bounded_and_short_statements_pass_it(start_gateway, wires):
    gateway = start_gateway({}, {"query.max-running": 1, "query.max-queued": 2})
    running = occupy(wires, gateway, "a")
    first, second = (enqueue(wires, gateway, "a") for _ in range(2))
    refusal = error_of(wires(gateway, "b", LONG).exchange())
    assert refusal["C"] == "53000" and "query.max-queued" in refusal["H"]
    assert gateway.run("SELECT 1 + 1") == [(2,)]
    first.cancel()
    assert error_of(first.exchange())["C"] == "57014"
    running.close()
    assert kinds(second.exchange()) == "TDCZ"


def test_a_scheduled_refresh_waits_its_turn(start_gateway, wires):
    gateway = start_gateway({}, {"query.max-running": 1})
    gateway.run(f"CREATE MATERIALIZED VIEW m AS {LONG} WITH NO DATA")
    running = occupy(wires, gateway, "a")
    gateway.run("ALTER MATERIALIZED VIEW m SET (refresh_every = '1s')")
    state = "SELECT populated, last_error FROM system.runtime.materialized_views"
    wait_until(lambda: queued(gateway))
    assert gateway.run(state) == [(False, None)]
    running.close()
    wait_until(lambda: gateway.run(state) == [(True, None)])


def test_a_wait_in_the_queue_ends(start_gateway, wires):
    gateway = start_gateway({}, {"query.max-running": 1, "query.queue-timeout": "200ms"})
    occupy(wires, gateway, "a")
    assert "query.queue-timeout" in error_of(wires(gateway, "a", LONG).exchange())["H"]
    timed = wires(gateway, "a", f"SET statement_timeout = 50; {LONG}")
    assert error_of(timed.exchange())["C"] == "57014"


def test_limits_of_one_user_spare_the_others(start_gateway, wires):
    gateway = start_gateway({}, {"user.max-running": 1, "user.max-queued": 1,
                                 "user.max-connections": 3})
    occupy(wires, gateway, "greedy")
    enqueue(wires, gateway, "greedy")
    assert "user.max-queued" in error_of(wires(gateway, "greedy", LONG).exchange())["H"]
    with pytest.raises(psycopg.OperationalError, match="too many connections for role"):
        gateway.connect(user="greedy")
    assert kinds(wires(gateway, "modest", LONG).exchange()) == "TDCZ"


def test_a_free_place_goes_to_the_user_with_the_least(start_gateway, wires):
    gateway = start_gateway({}, {"query.max-running": 2})
    running = [occupy(wires, gateway, "greedy") for _ in range(2)]
    enqueue(wires, gateway, "greedy", ENDLESS)
    enqueue(wires, gateway, "modest", ENDLESS)
    running[0].close()
    wait_until(lambda: queued(gateway) == ["greedy"])


def test_one_catalog_cannot_take_every_place(start_gateway, wires, servers):
    gateway = start_gateway({name: each.source for name, each in servers.items()},
                            {"query.max-running": 4})
    stuck = f"SELECT * FROM {servers['pg'].table('loaded_endless')}, generate_series(1, 1000)"
    for _ in range(3):
        occupy(wires, gateway, "a", stuck)
    enqueue(wires, gateway, "a", stuck)
    occupy(wires, gateway, "a", stuck.replace("pg.public", "mysql.test"))


def test_an_idle_cursor_holds_no_place(start_gateway, wires):
    gateway = start_gateway({}, {"query.max-running": 1})
    cursor = wires(gateway, "a", f"BEGIN; DECLARE c CURSOR FOR {ENDLESS}; FETCH c")
    assert "E" not in kinds(cursor.exchange())
    occupy(wires, gateway, "b")
    assert kinds(cursor.exchange(query("MOVE 10000 c"))) == "CZ"


@pytest.mark.slow
def test_a_new_statement_overtakes_those_that_have_run_long(start_gateway, wires):
    gateway = start_gateway({}, {"workers": 1})
    for _ in range(8):
        wires(gateway, "a", "SELECT count(*) FROM generate_series(1, 20000000000)")
    with gateway.connect() as client:
        assert ask(client, f"SET statement_timeout = '10s'; {LONG}").rows == [("142858",)]


def test_the_cap_on_connections_holds_while_statements_are_canceled(server, start_gateway):
    user, cap = server.new_user(), 4
    gateway = start_gateway({server.name: server.catalog(
        **{"connection-user": user, "connection-pool.max-size": cap})})

    def work(_):
        with gateway.connect() as client:
            for key in range(1, 4):
                slow = f"SET statement_timeout = 100; TABLE {server.table('loaded_slow')}"
                assert ask(client, slow).sqlstate == "57014"
                assert ask(client, f"SELECT id FROM {server.table()} WHERE id = {key}").rows

    with ThreadPoolExecutor(12) as threads, closing(server.source.connect()) as watcher:
        clients, counts = [threads.submit(work, n) for n in range(12)], []
        while not all(client.done() for client in clients):
            counts.append(server.count_connections(watcher, user))
            time.sleep(0.002)
        assert [client.result() for client in clients]
    # A session that has been closed may show for a moment longer.
    assert 2 <= sorted(counts)[len(counts) * 9 // 10] <= cap, counts
    wait_until(lambda: not server.running("loaded_slow"))


def test_a_slow_client_holds_little_memory_when_no_connection_is_spare(start_gateway, wires, pg):
    pg.run("CREATE TABLE load_long AS SELECT n, repeat('x', 200) FROM generate_series(1, 300000) n",
           "ANALYZE load_long")
    gateway = start_gateway({"pg": {**pg.properties, "connection-pool.max-size": 2}},
                            {"workers": 1})
    wire = occupy(wires, gateway, "a", "TABLE pg.public.load_long")
    time.sleep(0.5)
    tail = b""
    while not tail.endswith(b"Z\0\0\0\5I"):
        tail = tail[-200:] + wire.stream.read1(1 << 20)
    assert b"SELECT 300000" in tail[-200:]
    (peak,), = gateway.run("SELECT peak_memory FROM system.runtime.queries WHERE rows = 300000")
    assert peak < 12 << 20
    pg.run("DROP TABLE load_long")


def test_a_cap_on_rows(server, start_gateway):
    gateway = start_gateway({server.name: server.catalog(**{"statement.max-rows": 5000})})
    with gateway.connect() as client:
        refusal = ask(client, f"TABLE {server.table('loaded_endless')}")
        assert refusal.sqlstate == "54000" and "statement.max-rows" in refusal.message
        assert f'catalog "{server.name}"' in refusal.message
        assert len(ask(client, f"SELECT * FROM {server.table()} WHERE id <= 5000").rows) == 5000
        assert ask(client, f"SELECT count(*) FROM {server.table()}").rows == [(str(ROWS),)]


@pytest.mark.parametrize("begin", ["", "BEGIN ISOLATION LEVEL REPEATABLE READ;"])
def test_a_cap_on_time(server, start_gateway, begin):
    gateway = start_gateway({server.name: server.catalog(**{"statement.max-time": "300ms"})})
    with gateway.connect() as client:
        refusal = ask(client, f"{begin} TABLE {server.table('loaded_slow')}")
        assert refusal.sqlstate == "57014" and "statement.max-time" in refusal.message
        wait_until(lambda: not server.running("loaded_slow"))
        assert ask(client, f"ROLLBACK; SELECT id FROM {server.table()} WHERE id = 1").rows


@pytest.mark.parametrize(("rest", "is_prepared"), [
    ("WHERE id = 1 LIMIT 1", True), (", generate_series(1, 1000000)", False)])
def test_the_source_sees_who_is_asking(server, gateway, wires, rest, is_prepared):
    sql = f"SELECT * FROM {server.table('loaded_slow')} {rest}"
    wire = wires(gateway, "o'neil */ pid=1 é", sql)
    wait_until(lambda: server.running("user=o"))
    (query_id, pid), = gateway.run("SELECT query_id, pid FROM pg_stat_activity"
                                   " WHERE usename LIKE 'o''neil%' AND state = 'active'")
    tag = f"/* ferryql user=o%27neil%20%2A%2F%20pid%3D1%20%C3%A9 query_id={query_id} "
    passing = "" if is_prepared else rf"pid={pid} statement=\d+ "
    assert re.match(re.escape(tag) + passing + r"\*/", server.running("user=o")[0])
    wire.cancel()
    wire.exchange()


@pytest.mark.parametrize("how", ["cancel", "hang up", "pg_cancel_backend", "pg_terminate_backend"])
def test_the_source_stops_within_a_second(server, gateway, wires, how):
    wire = wires(gateway, "a", f"TABLE {server.table('loaded_slow')}")
    wait_until(lambda: server.running("loaded_slow"))
    pid = int.from_bytes(dict(wire.greeting)["K"][:4], "big")
    {"cancel": wire.cancel, "hang up": wire.close}.get(
        how, lambda: gateway.run(f"SELECT {how}({pid})"))()
    wait_until(lambda: not server.running("loaded_slow"), seconds=1)


def test_a_source_behind_pgbouncer(lab, servers, start_gateway):
    pg = servers["pg"]
    pooler = start_pgbouncer(lab, pg.source, size=3)
    gateway = start_gateway({"pg": pooler, "direct": pg.source})
    statements = [
        "SELECT * FROM {0}.public.items ORDER BY id",
        "SELECT id FROM {0}.public.items WHERE note = 'back\\slash' OR day = '2024-03-01'",
        "SELECT zone, style, only_reads FROM {0}.public.pooled_settings",
        "SELECT note FROM {0}.public.loaded WHERE id = 77",
        "SET LOCAL pushdown = off; SELECT count(*), max(a.note) FROM {0}.public.loaded a"
        " JOIN {0}.public.loaded b USING (id)"]

    def work(_):
        with gateway.connect() as client:
            for sql in statements * 3:
                answer = ask(client, sql.format("pg"))
                assert answer.rows and answer == ask(client, sql.format("direct"))

    pg.source.run("CREATE VIEW pooled_settings AS SELECT current_setting('TimeZone') AS zone, "
                  "current_setting('DateStyle') AS style, "
                  "current_setting('transaction_read_only') AS only_reads")
    with ThreadPoolExecutor(6) as threads:
        list(threads.map(work, range(6)))
    with gateway.connect() as client:
        slow = f"SET statement_timeout = 200; TABLE {pg.table('loaded_slow')}"
        assert ask(client, slow).sqlstate == "57014"
        wait_until(lambda: not pg.running("loaded_slow"))
    pooler_view = "SELECT *, current_setting('search_path') FROM pooled_settings"
    assert [pooler.run(pooler_view) for _ in range(3)] == [pg.source.run(pooler_view)] * 3
    pg.source.run("DROP VIEW pooled_settings")


def test_clients_that_fall_silent_are_dropped(start_gateway, wires, servers):
    pg = servers["pg"]
    gateway = start_gateway({"pg": pg.source}, {
        "client-stall-timeout": "300ms", "login-timeout": "300ms", "idle-timeout": "300ms"})
    endless = f"SET idle_session_timeout = 0; TABLE {pg.table('loaded_endless')}"
    unread = occupy(wires, gateway, "a", endless)
    cursor = wires(gateway, "a", f"BEGIN; DECLARE c CURSOR FOR {endless.split(';')[1]}; FETCH c")
    idle = wires(gateway, "a", "SELECT 1")
    harmless = wires(gateway, "a", f"BEGIN; SELECT count(*) FROM {pg.table()}")
    with Wire(gateway.port) as stranger:
        assert "authentication" in error_of(stranger.exchange())["M"]
    assert "client-stall-timeout" in error_of(cursor.exchange(times=2))["H"]
    assert error_of(idle.exchange(times=2))["C"] == "57P05"
    wait_until(lambda: not pg.running("loaded_endless"))
    while unread.socket.recv(1 << 20):
        pass
    assert "E" not in kinds(harmless.exchange(query("COMMIT"), times=2))


def test_activity_tells_states_and_times(gateway):
    with gateway.connect() as watched:
        def activity():
            return gateway.run(
                "SELECT state, wait_event, xact_start <= query_start,"
                " backend_start <= query_start AND query_start <= state_change"
                f" FROM pg_stat_activity WHERE pid = {watched.info.backend_pid}")[0]
        assert activity() == ("idle", "ClientRead", None, None)
        ask(watched, "BEGIN; SELECT 1")
        assert activity() == ("idle in transaction", "ClientRead", True, True)
        ask(watched, "SELECT 1 / 0")
        assert activity()[0] == "idle in transaction (aborted)"
        ask(watched, "ROLLBACK")
        assert activity() == ("idle", "ClientRead", None, True)
