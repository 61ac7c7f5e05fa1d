"""Reloading, draining, taking over the ports, and the server's log."""

import json
import os
import pty
import shutil
import signal
import socket
import ssl
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress

import psycopg
import pytest

from lib.certificates import make_certificates
from lib.gateway import Gateway, add_user, run_ferryql, write_etc, write_properties
from lib.lab import FERRYQL, HOST, wait_until
from lib.sources import SQLite, pg_connect
from lib.web import Web

ROWS = 5000


@pytest.fixture(scope="module")
def sources(lab):
    """Two databases, whose table `t` holds 0s in the first and 1s in the second."""
    both = [SQLite(lab.folder("sqlite") / "test.db") for _ in range(2)]
    for number, source in enumerate(both):
        source.run("CREATE TABLE t (n INTEGER)",
                   "WITH RECURSIVE r(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM r"
                   f" WHERE i < {ROWS}) INSERT INTO t SELECT {number} FROM r")
    return both


def reload(gateway):
    return run_ferryql("reload", "--data", gateway.data)


def running(gateway):
    return Web(gateway).get("/v1/status").json()["queries_running"]


@contextmanager
def under_load(*clients):
    """Calls each client again and again.  Gives a function that waits for more calls of each."""
    stop, counts = threading.Event(), [0] * len(clients)

    def repeat(number):
        while not stop.is_set():
            clients[number]()
            counts[number] += 1

    def wait_for_more():
        before = list(counts)
        wait_until(lambda: any(job.done() for job in jobs) or all(
            now > then + 2 for now, then in zip(counts, before)))

    with ThreadPoolExecutor(len(clients)) as pool:
        jobs = [pool.submit(repeat, number) for number in range(len(clients))]
        try:
            yield wait_for_more
        finally:
            stop.set()
        for job in jobs:
            job.result()


def test_a_reload_adds_changes_and_removes_catalogs(start_gateway, sources):
    gateway = start_gateway({"a": sources[0], "gone": sources[0]})
    with gateway.connect() as session, gateway.connect() as reader:
        reader.execute("BEGIN; DECLARE c CURSOR FOR TABLE a.main.t; FETCH c")
        assert session.execute("SELECT max(n) FROM a.main.t", prepare=True).fetchone() == (0,)
        write_etc(gateway.etc, {"a": sources[1], "b": sources[0]})
        (gateway.etc / "catalog/gone.properties").unlink()
        assert reload(gateway).returncode == 0
        assert session.execute("SELECT max(n) FROM a.main.t", prepare=True).fetchone() == (1,)
        assert session.execute("SHOW CATALOGS").fetchall() == [("a",), ("b",), ("system",)]
        assert reader.execute("FETCH ALL c").fetchall() == [(0,)] * (ROWS - 1)


def test_a_replaced_source_is_closed_and_an_unchanged_one_kept(start_gateway, sources):
    def open_files():
        folder = f"/proc/{gateway.process.pid}/fd"
        return {os.path.realpath(f"{folder}/{name}") for name in os.listdir(folder)}

    gateway = start_gateway({"a": sources[0], "b": sources[1]})
    with gateway.connect() as idle:
        idle.execute("SELECT FROM a.main.t, b.main.t u LIMIT 1")
        assert {str(source.path) for source in sources} <= open_files()
        (gateway.etc / "catalog/a.properties").unlink()
        reload(gateway)
        assert [str(source.path) in open_files() for source in sources] == [False, True]


def test_a_bad_file_leaves_the_old_settings(lab, start_gateway, sources):
    data = lab.folder("data")
    add_user(data, "bob")
    gateway = start_gateway({"a": sources[0]}, args=(), data=data)
    (gateway.etc / "access.sql").write_text("GRANT SELECT ON a, b TO bob")
    assert reload(gateway).returncode == 0
    write_etc(gateway.etc, {"a": {"connector.name": "sqlight"}, "b": sources[1]})
    (gateway.etc / "access.sql").write_text("GRANT nonsense")
    done = reload(gateway)
    assert done.returncode == 1
    assert "a.properties:1" in done.stderr and "access.sql:1" in done.stderr
    (data / "users").write_text("nonsense\n")
    with pg_connect(gateway.port, "ferryql", user="bob", password="x") as bob:
        assert bob.execute("SELECT max(x.n), max(y.n) FROM (TABLE a.main.t LIMIT 1) x,"
                           " (TABLE b.main.t LIMIT 1) y").fetchone() == (0, 1)


def test_reloads_under_load_drop_no_query(start_gateway, sources):
    gateway = start_gateway({"a": sources[0]})
    with gateway.connect() as session:
        def query():
            assert session.execute("SELECT sum(n) FROM a.main.t").fetchone()[0] in (0, ROWS)

        def browse():
            assert Web(gateway).rows("SELECT count(*) FROM information_schema.tables"
                                     " WHERE table_name = 't'") == [[1]]

        with under_load(query, browse) as wait_for_more:
            for turn in range(1, 8):
                write_properties(gateway.etc / "catalog/a.properties", sources[turn % 2].properties)
                assert reload(gateway).returncode == 0
                wait_for_more()


def test_sighup_takes_a_new_certificate_and_reopens_the_audit_log(lab, start_gateway):
    folder = make_certificates(lab)
    gateway = start_gateway({}, {"tls.certificate": folder / "server.crt",
                                 "tls.key": folder / "server.key", "audit-log": folder / "audit"})

    def check(authority):
        tls = ssl.create_default_context(cafile=authority)
        assert Web(gateway, tls=tls).rows("SELECT 1") == [[1]]
        gateway.connect(sslmode="verify-full", sslrootcert=str(authority)).close()

    first = shutil.copy(folder / "server.crt", folder / "first.crt")
    shutil.copy(folder / "other.crt", folder / "server.crt")
    assert "server.key" in reload(gateway).stderr
    check(first)
    shutil.copy(folder / "other.key", folder / "server.key")
    (folder / "audit").rename(folder / "audit.1")
    gateway.process.popen.send_signal(signal.SIGHUP)
    wait_until(lambda: gateway.process.log().count("reloaded") == 2)
    check(folder / "other.crt")
    assert "SELECT 1" in (folder / "audit").read_text()


def test_a_reload_reads_a_credential_file_again(start_gateway, postgres_server, tmp_path):
    source, path = postgres_server.plain, tmp_path / "login"
    write_properties(path, {"connection-user": "nobody"})
    keys = {"connector.name": "postgresql", "connection-url": source.properties["connection-url"],
            "connection-credential-file": path}
    gateway = start_gateway({"pg": keys})
    assert gateway.run("SELECT state FROM system.runtime.catalogs") == [("down",)]
    write_properties(path, {"connection-user": source.properties["connection-user"]})
    reload(gateway)
    assert gateway.run("SELECT state FROM system.runtime.catalogs") == [("up",)]


def test_a_reload_takes_new_limits(start_gateway):
    gateway = start_gateway({})
    write_etc(gateway.etc, {}, {"user.max-connections": "1"})
    assert reload(gateway).returncode == 0
    with gateway.connect(), pytest.raises(psycopg.OperationalError, match="too many"):
        gateway.connect()


def test_reload_without_a_server(tmp_path):
    done = run_ferryql("reload", "--data", tmp_path)
    assert done.returncode == 1 and "no running server" in done.stderr


def test_sigterm_drains(start_gateway):
    gateway = start_gateway({})
    web = Web(gateway)
    with ThreadPoolExecutor() as pool, gateway.connect() as idle:
        jobs = [pool.submit(run, "SELECT 7 FROM pg_sleep(1.5)") for run in (gateway.run, web.rows)]
        wait_until(lambda: running(gateway) == 2)
        gateway.process.popen.terminate()
        wait_until(lambda: web.get("/readyz").status == 503)
        assert (web.get("/healthz").status, web.query("SELECT 1").status) == (200, 503)
        with pytest.raises(psycopg.OperationalError):
            gateway.connect()
        assert [job.result()[0][0] for job in jobs] == [7, 7]
        gateway.process.wait_for_success()
        with pytest.raises(psycopg.OperationalError):
            idle.execute("SELECT 1")


@pytest.mark.parametrize("properties, stop", [({"drain-timeout": "100ms"}, signal.SIGTERM),
                                              ({}, signal.SIGINT)])
def test_a_stop_that_does_not_wait(start_gateway, properties, stop):
    gateway = start_gateway({}, properties)
    with ThreadPoolExecutor() as pool:
        jobs = [pool.submit(run, "SELECT pg_sleep(60)")
                for run in (gateway.run, Web(gateway).query)]
        wait_until(lambda: running(gateway) == 2)
        gateway.process.popen.send_signal(stop)
        assert "administrator command" in str(jobs[0].exception())
        assert jobs[1].result().error["sqlstate"] == "57P01"
    gateway.process.wait_for_success()


def test_a_restart_under_load_fails_nothing(lab, start_gateway, sources):
    gateway = start_gateway({"a": sources[1]})
    web, sql = Web(gateway), "SELECT sum(n) FROM a.main.t"

    def by_wire():
        assert gateway.run(sql) == [(ROWS,)]

    def by_http():
        assert web.rows(sql) == [[ROWS]] and web.get("/readyz").status == 200

    with under_load(by_wire, by_wire, by_http, by_http) as wait_for_more:
        for _ in range(2):
            old = gateway.process
            with closing(gateway.connect()) as session, closing(
                    web.send("POST", "/v1/query", {"sql": "SELECT 7 FROM pg_sleep(1)"})) as slow:
                session.pgconn.send_query(b"SELECT 7 FROM pg_sleep(1)")
                gateway.process = lab.start([*old.argv, "--takeover"], lab.folder("gateway"))
                wait_until(lambda: "listening" in gateway.process.log())
                assert session.pgconn.get_result().get_value(0, 0) == b"7"
                assert json.load(slow.getresponse())["rows"] == [[7]]
            old.wait_for_success()
            assert "Sanitizer" not in old.log()
            wait_for_more()
    assert reload(gateway).returncode == 0


def test_a_successor_that_cannot_start_changes_nothing(start_gateway, tmp_path):
    gateway = start_gateway({})
    write_etc(tmp_path, {}, {"tls.certificate": tmp_path / "none", "tls.key": tmp_path / "none"})
    done = run_ferryql(*gateway.process.argv[1:], "--etc", tmp_path, "--takeover")
    assert done.returncode == 1 and "certificate" in done.stderr
    assert gateway.run("SELECT 1") == [(1,)] and Web(gateway).get("/readyz").status == 200
    assert "--takeover" in run_ferryql(*gateway.process.argv[1:]).stderr


def test_a_chosen_http_port_must_be_free(lab, tmp_path):
    with socket.create_server((HOST, 0)) as taken:
        done = run_ferryql("serve", "--trust", "--data", tmp_path, "--port", lab.free_port(),
                           "--http-port", taken.getsockname()[1], cwd=tmp_path)
    assert done.returncode == 1 and "--http-port" in done.stderr


def test_slow_statements_in_a_json_log(lab, sources):
    properties = {"log.json": "true", "log.slow-statements": "300ms"}
    slow = "SELECT pg_sleep(0.3 + max(n * random())), '\"\n' FROM a.main.t"
    with Gateway(lab, {"a": sources[0]}, properties) as gateway:
        gateway.run("SELECT 1", slow)
    events = [json.loads(line) for line in gateway.process.log().splitlines() if line[0] == "{"]
    [event] = [each for each in events if each.get("statement") == slow]
    assert (event["level"], event["state"], event["rows"]) == ("info", "finished", 1)
    assert event["elapsed_ms"] >= 300 and event["sources"].startswith(f"a: {ROWS} rows")


def test_the_progress_line(tmp_path, sources):
    command = [FERRYQL, "query", "--etc", write_etc(tmp_path, {"a": sources[0]}),
               "SELECT pg_sleep(1 + max(n * random())) AS slept FROM a.main.t"]
    screen, terminal = pty.openpty()
    piped = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
    subprocess.run(command, stdout=terminal, stderr=terminal, check=True)
    os.close(terminal)
    shown = b""
    with suppress(OSError), open(screen, "rb", buffering=0) as file:
        while part := file.read(4096):
            shown += part
    *progress, table = shown.decode().split("\r\x1b[K")
    assert f"a: {ROWS} rows" in progress[-1] and table.startswith(" slept")
    assert piped.communicate()[1] == b""
