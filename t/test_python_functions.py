"""Python functions: their definitions, values and failures, and the sandbox that they run in."""

import concurrent.futures
import datetime
import os
import signal
import socket
import sqlite3
import subprocess
import time
from decimal import Decimal
from pathlib import Path

import psycopg
import pytest
from psycopg import errors

from lib.gateway import Gateway, add_user
from lib.lab import HOST, wait_until
from lib.sources import SQLite

ENABLED = {"python.enabled": "true"}
SPIN = "\nwhile True:\n    pass\n"


def define(signature, result, body, options=""):
    return (f"CREATE OR REPLACE FUNCTION {signature} RETURNS {result} LANGUAGE python {options} "
            f"AS $body${body}$body$")


@pytest.fixture(scope="module")
def served(lab):
    shop = SQLite(lab.folder("sqlite") / "shop.db")
    shop.run("CREATE TABLE t (a INTEGER)", "INSERT INTO t VALUES (0), (1), (2), (NULL)")
    lake = lab.folder("lake")
    (lake / "words.csv").write_text("n,word\n" + "1,bad\n2,good\n" * 2000)
    catalogs = {"shop": shop, "lake": {"connector.name": "files", "files.location": lake}}
    with Gateway(lab, catalogs, {**ENABLED, "python.max-memory": "512MB", "workers": 2},
                 env={**os.environ, "SHOP_PASSWORD": "hunter2"}) as gateway:
        yield gateway


def call(gateway, result, body):
    return gateway.run("DROP FUNCTION IF EXISTS f", define("f()", result, body), "SELECT f()")[0][0]


def failure(gateway, result, body):
    with pytest.raises(psycopg.Error) as caught:
        call(gateway, result, body)
    return caught.value.sqlstate, caught.value.diag.message_primary


def state_of(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0]
    except (FileNotFoundError, ProcessLookupError):
        return "Z"


def workers(gateway):
    statuses = Path("/proc").glob("[0-9]*/status")
    children = subprocess.run(["grep", "-ls", f"^PPid:.{gateway.process.pid}$", *statuses],
                              capture_output=True, text=True)
    return [int(path.split("/")[2]) for path in children.stdout.split()]


def test_it_is_off_until_enabled(start_gateway, served):
    served.run(define("kept()", "int", "return 1"))
    plain = start_gateway({}, data=served.data)
    for sql in define("f()", "int", "return 1"), "SELECT kept()", "DROP FUNCTION kept":
        with pytest.raises(errors.FeatureNotSupported, match="python.enabled"):
            plain.run(sql)
    assert not workers(plain)


def test_only_administrators_define_but_all_call(lab, start_gateway):
    data = lab.folder("data")
    for user in ("ann", "--admin"), ("bob",):
        add_user(data, *user)
    gateway = start_gateway({}, properties=ENABLED, args=(), data=data)
    (gateway.etc / "access.sql").write_text("GRANT SELECT ON ferryql TO bob;")
    with (gateway.connect(user="ann", password="x") as ann,
          gateway.connect(user="bob", password="x") as bob):
        ann.execute(define("swap(x text)", "text", "old, GD['x'] = GD.get('x'), x\nreturn old"))
        ann.execute("CREATE VIEW v AS SELECT swap('behind the view') IS NULL AS unset")
        for sql in define("g()", "int", "return 1"), "DROP FUNCTION swap":
            with pytest.raises(errors.InsufficientPrivilege):
                bob.execute(sql)
        ann.execute("SELECT swap('of ann')")
        bob.execute("TABLE v")
        assert bob.execute("SELECT swap('of bob')").fetchone() == (None,)
        assert bob.execute("SELECT swap('')").fetchone() == ("of bob",)


VALUES = {
    "bool": ("bool", "t", "f"),
    "int2": ("int", "-32768", "32767"),
    "int8": ("int", "-9223372036854775808", "9223372036854775807"),
    "float4": ("float", "0.1", "-Infinity", "3.4028235e+38"),
    "float8": ("float", "0.1", "NaN", "-0", "5e-324"),
    "numeric": ("Decimal", "1.500", "NaN", "-Infinity", "0.00000000001", "9" * 60 + ".25"),
    "text": ("str", "", "NULL", "é😀", 'a "b" \\ {c},\n', "x" * 100),
    "bytea": ("bytes", "\\x", "\\x00ff5c"),
    "date": ("date", "2024-02-29", "infinity", "0044-03-15 BC", "12345-01-01"),
    "time": ("time", "23:59:59.000001", "24:00:00"),
    "timetz": ("time", "10:00:00+05:30"),
    "timestamp": ("datetime", "2024-01-02 03:04:05.6", "-infinity"),
    "timestamptz": ("datetime", "1880-01-02 03:04:05+01", "0001-01-01 00:00+00"),
    "interval": ("str", "1 year -2 days 00:00:03.5"),
    "uuid": ("str", "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11"),
    "json": ("str", '{"a":  1.10}', "null"),
    "jsonb": ("str", '[1.10, "é"]'),
}


@pytest.mark.parametrize("kind", VALUES)
def test_values_come_back_as_they_went(served, kind):
    python_type, *texts = VALUES[kind]
    rows = ", ".join(f"($${text}$$::{kind})" for text in texts) + ", (NULL)"
    answers = served.run(
        "SET DateStyle = 'SQL, DMY'", "SET TimeZone = 'Asia/Tokyo'", "SET bytea_output = escape",
        define(f"same(x {kind})", kind, "return x"),
        define(f"same(x {kind}[])", f"{kind}[]", "return x"),
        define(f"kind_of(x {kind})", "text", "return type(x).__name__"),
        f"SELECT kind_of(x), (same(x), same(a), same(ARRAY[x, x]))::text, "
        f"(x, a, ARRAY[x, x])::text "
        f"FROM (SELECT x, ARRAY[[x, NULL], [x, x]] AS a FROM (VALUES {rows}) v (x)) w")
    assert (answers[0][0], answers[-1][0]) == (python_type, "NoneType")
    assert [row[1] for row in answers] == [row[2] for row in answers]


@pytest.mark.parametrize("result, body, expected", [
    ("text", " return 5 ", "5"),
    ("int", "return '12'", 12),
    ("float8", "return 2", 2.0),
    ("numeric", "return 0.1", Decimal("0.1")),
    ("bool", "return []", False),
    ("int", "pass", None),
    ("int[]", "return ()", []),
    ("timestamp[]", "import datetime\nreturn [datetime.datetime(2024, 1, 2, 3)]",
     [datetime.datetime(2024, 1, 2, 3)]),
    ("jsonb", "import decimal\nreturn {'a': [decimal.Decimal('2.5'), None, True], 1: 'é'}",
     {"a": [2.5, None, True], "1": "é"}),
    ("interval", "import datetime\nreturn -datetime.timedelta(1, 2, 3)",
     -datetime.timedelta(1, 2, 3)),
    ("text", "\n    # indented\n    return '''a\n  b'''\n  ", "a\n  b"),
    ("int", "print('x' * 200000)\nimport sys\nsys.stderr.write('y' * 200000)\nreturn 1", 1),
    ("text", "import mimetypes\nreturn mimetypes.guess_type('a.png')[0]", "image/png"),
    ("float8[]", "import numpy\nreturn numpy.arange(3) @ numpy.eye(3)", [0, 1, 2]),
    ("text", "import hashlib, zoneinfo, sqlite3, ssl\nreturn zoneinfo.ZoneInfo('Asia/Tokyo').key",
     "Asia/Tokyo"),
])
def test_results(served, result, body, expected):
    assert call(served, result, body) == expected


@pytest.mark.parametrize("result, body, sqlstate, words", [
    ("int", "return 1.5", "22P02", 'for type integer: "1.5"'),
    ("int", "return 2 ** 31", "22003", "out of range"),
    ("int8", "return 2 ** 63", "22003", "out of range"),
    ("int", "return [1]", "42804", "a value of type list as integer"),
    ("text", "return b'x'", "42804", "type bytes"),
    ("text", "yield 'x'", "42804", "type generator"),
    ("bool", "return 'false'", "42804", "type str"),
    ("int[]", "return [[1], 2]", "22P02", "array"),
    ("text", "return 'a\\0b'", "42804", "zero character"),
    ("text", "return '\\ud800'", "22021", "UTF8"),
    ("json", "return '{'", "22P02", "json"),
    ("int", "\n  x = 1\n  return x +\n", "42601", "at line 3\n    return x +"),
    ("int", "x = 1\nbreak", "42601", "at line 2"),
    ("int", "\n  def g():\n    return 1 / 0\n  return g()", "38000",
     'line 4, in f\n    return g()\n  File "<function f>", line 3, in g\n    return 1 / 0'),
    ("int", "return next(iter([]))", "38000", "StopIteration"),
    ("int", "def g(): g()\ng()", "38000", "RecursionError"),
    ("int", "raise ValueError('é\\0' * 9999)", "38000", "line 1"),
    ("int", "e = KeyError(1)\ne.add_note('a note')\nraise e", "38000", "KeyError: 1"),
    ("int", "plpy.error('no good')", "38000", "no good"),
    ("int", "raise SystemExit(2)", "38000", "SystemExit"),
    ("int", "import os\nos._exit(3)", "38000", "status 3"),
    ("int", "import ctypes\nctypes.string_at(0)", "38000", 'fault\nTraceback (most recent call '
     'first):\n  File "<function f>", line 2'),
    ("int", "\nreturn len(bytes(600 << 20))", "53200", "line 2"),
    ("int", "import os\nos.write(4, b'not a result')", "38000", "other than a result"),
])
def test_a_failure_is_its_statement_s_alone(served, result, body, sqlstate, words):
    state, message = failure(served, result, body)
    assert state == sqlstate and words in message and message.startswith('function "f": '), message
    assert call(served, "int", "return 1") == 1


def test_arguments(served):
    served.run(define("minus(a int, b int)", "int", "return a - b", "STRICT"),
               define("minus(a text, b text)", "text", "global a\na = a.strip(b)\nreturn a"),
               "CREATE FUNCTION pair(int, text) RETURNS text AS 'return repr(args)' "
               "LANGUAGE plpython3u")
    assert served.run("SELECT minus(5, 2), minus(b => 5, a => 2), public.minus(1, NULL), "
                      "minus('xax', 'x'), pair(NULL, 'a')") == [(3, -3, None, "a", "[None, 'a']")]
    assert served.run("PREPARE p(int) AS SELECT minus($1, 1)", "EXECUTE p(minus(9, 2))") == [(6,)]
    with pytest.raises(errors.UndefinedFunction):
        served.run("SELECT minus(1.5, 2)")


def test_built_in_functions_come_first(served):
    served.run(define("abs(x int)", "int", "return 7"), define("abs(x bool)", "int", "return 8"))
    assert served.run("SELECT abs(a), public.abs(a::int), abs(true) FROM shop.main.t "
                      "WHERE a = 1 AND public.abs(a::int) = 7") == [(1, 7, 8)]


@pytest.mark.parametrize("sql, error", [
    ("CREATE FUNCTION one() RETURNS int LANGUAGE python AS 'return 2'", errors.DuplicateFunction),
    (define("one()", "text", "return 2"), errors.InvalidFunctionDefinition),
    (define("two(a int, a int)", "int", "pass"), errors.InvalidFunctionDefinition),
    (define("two()", "int", "pass", "STABLE VOLATILE"), errors.SyntaxError),
    (define("two()", "SETOF int", "pass"), errors.FeatureNotSupported),
    (define("two(a int DEFAULT 1)", "int", "pass"), errors.FeatureNotSupported),
    (define("shop.main.two()", "int", "pass"), errors.FeatureNotSupported),
    (define(f"two({', '.join(['int'] * 17)})", "int", "pass"), errors.TooManyArguments),
    ("CREATE FUNCTION two() RETURNS int RETURN 1", errors.FeatureNotSupported),
    ("DROP FUNCTION one(int)", errors.UndefinedFunction),
    ("BEGIN READ ONLY; DROP FUNCTION one", errors.ReadOnlySqlTransaction),
])
def test_bad_definitions(served, sql, error):
    with pytest.raises(error):
        served.run(define("one()", "int", "return 1"), sql)


@pytest.mark.parametrize("volatility", ["IMMUTABLE", "VOLATILE"])
def test_guarded_rows_are_never_seen(served, volatility):
    served.run(define("picky(x text)", "int", "assert x != 'bad', plpy.notice('seen')\nreturn 1",
                      volatility))
    with served.connect() as connection:
        notices = []
        connection.add_notice_handler(lambda notice: notices.append(notice.message_primary))
        for sql in ("SELECT sum(CASE WHEN n = 2 THEN picky(word) WHEN n = 3 THEN picky('bad') END) "
                    "FROM lake.public.words",
                    "SELECT count(*) FROM lake.public.words WHERE n = 2 AND picky(word) = 1",
                    "SELECT sum(picky(word)) FROM lake.public.words WHERE n = 2"):
            assert connection.execute(sql).fetchone() == (2000,)
        assert not notices
        connection.execute(define("say()", "int", "plpy.notice('hello')") + "; SELECT say()")
        assert notices == ["hello"]


def test_a_strict_function_never_sees_the_place_of_a_null(served):
    served.run(define("calls(x int)", "int", "SD['n'] = SD.get('n', 0) + 1\nreturn SD['n']",
                      "STRICT"))
    assert served.run("SELECT calls(x) FROM (VALUES (5), (NULL), (NULL), (6)) v (x)") == [
        (1,), (None,), (None,), (2,)]


@pytest.mark.parametrize("result", ["int[]", "jsonb"])
def test_a_result_is_what_it_was_when_it_was_returned(served, result):
    served.run("DROP FUNCTION IF EXISTS so_far",
               define("so_far(x int)", result, "SD.setdefault(0, []).append(x)\nreturn SD[0]"))
    assert served.run("SELECT so_far(i) FROM generate_series(1, 2) i") == [([1],), ([1, 2],)]


def test_the_end_of_a_traceback_always_shows(served):
    name, line = "f" * 63, "raise KeyError('é' * 999) # " + "é" * 50
    with pytest.raises(errors.ExternalRoutineException) as caught:
        served.run(define(f"{name}()", "int", f"def g(n):\n  if n: g(n - 1)\n  {line}\ng(20)"),
                   f"SELECT {name}()")
    message = caught.value.diag.message_primary
    assert "KeyError: 'ééé" in message and message.endswith(f"line 3, in g\n    {line}")


def test_a_failure_does_not_wait_for_the_other_batches(served):
    served.run(define("trip(x int)", "int", "import time\nif x == 20000: time.sleep(20)\n"
                      "return 1 // (x - 50000)"))
    began = time.monotonic()
    with pytest.raises(errors.ExternalRoutineException, match="ZeroDivisionError"):
        served.run("SELECT sum(trip(i)) FROM generate_series(1, 900000) i")
    assert time.monotonic() - began < 10


def test_other_conditions_and_limits_still_reach_the_source(served):
    plan = "".join(line for line, in served.run(
        define("half(x int8)", "int8", "return x // 2", "IMMUTABLE"),
        "EXPLAIN SELECT a FROM shop.main.t WHERE half(a) = 1 AND a > 1"))
    assert "WHERE" in plan and "half" not in plan[plan.index("SELECT"):].partition("LIMIT")[0], plan
    for volatility in "IMMUTABLE", "VOLATILE":
        served.run(define("early(x int)", "int", "assert x <= 100\nreturn x", volatility))
        for series, order in ("1, 5000", ""), ("5000, 1, -1", "ORDER BY i"):
            assert served.run(f"SELECT early(i) FROM generate_series({series}) i {order} "
                              "OFFSET 98 LIMIT 2") == [(99,), (100,)]


def test_many_rows_and_long_values(served):
    served.run(define("odd(x int)", "int", "return x if x % 2 else None", "IMMUTABLE"),
               define("size(x text)", "int", "return len(x)"))
    assert served.run("SELECT sum(odd(i)) FROM generate_series(1, 100000) i") == [(50000 ** 2,)]
    assert served.run("SELECT odd(i), count(*) FROM generate_series(1, 4) i GROUP BY odd(i) "
                      "ORDER BY odd(i)") == [(1, 1), (3, 1), (None, 2)]
    assert served.run("SELECT count(*) FROM generate_series(1, 9) i "
                      "WHERE size(repeat('x', i * 500000)) = i * 500000") == [(9,)]


def test_replacements_and_rollbacks(served):
    with served.connect() as connection:
        def answer():
            return connection.execute("SELECT version_of(1)", prepare=True).fetchone()[0]

        for number in 1, 2:
            served.run(define("version_of(int)", "int", f"return {number}", "IMMUTABLE"))
            assert (answer(), answer()) == (number, number)
        for change in define("version_of(int)", "int", "return 3"), "DROP FUNCTION version_of(int)":
            served.run("BEGIN", change, "ROLLBACK")
            assert answer() == 2
    assert served.command("SELECT version_of(0) AS v").stdout.split() == ["v", "2"]


def test_views_depend_on_what_they_call(served):
    served.run(define("tag(int)", "int", "return 1"), define("tag(text)", "int", "return 2"),
               "CREATE VIEW tagged AS SELECT tag(0) AS n", "CREATE VIEW above AS TABLE tagged")
    with pytest.raises(errors.AmbiguousFunction):
        served.run("DROP FUNCTION tag")
    with pytest.raises(errors.DependentObjectsStillExist):
        served.run("DROP FUNCTION tag(text)", "DROP FUNCTION tag")
    assert served.run("BEGIN", "DROP FUNCTION tag CASCADE", "ROLLBACK", "TABLE above") == [(1,)]
    with pytest.raises(errors.UndefinedTable):
        served.run("DROP FUNCTION tag CASCADE", "TABLE above")


def test_a_materialized_view_follows_and_depends_on_its_function(served):
    assert served.run(define("rate()", "int", "return 1"),
                      "CREATE MATERIALIZED VIEW rated AS SELECT rate()",
                      define("rate()", "int", "return 2"), "REFRESH MATERIALIZED VIEW rated",
                      "TABLE rated") == [(2,)]
    with pytest.raises(errors.DependentObjectsStillExist):
        served.run("DROP FUNCTION rate")
    with pytest.raises(errors.UndefinedTable):
        served.run("DROP FUNCTION rate CASCADE", "TABLE rated")


def test_functions_are_listed(served):
    served.run(define('listed("A" int, text)', "text[]", "pass # $function$", "STABLE STRICT"))
    served.run(served.run("SELECT pg_get_functiondef('listed'::regproc)")[0][0])
    assert served.run("SELECT provolatile, proisstrict, prosrc, proargnames FROM pg_proc "
                      "WHERE proname = 'listed'") == [("s", True, "pass # $function$", ["A", ""])]
    assert served.run(
        "SELECT r.data_type, type_udt_name, is_null_call, parameter_name, p.data_type "
        "FROM information_schema.routines r JOIN information_schema.parameters p "
        "USING (specific_name) WHERE routine_name = 'listed' ORDER BY ordinal_position") == [
        ("ARRAY", "_text", "YES", "A", "integer"), ("ARRAY", "_text", "YES", None, "text")]
    psql = subprocess.run(["psql", "-XAt", "-h", HOST, "-p", str(served.port), "-d", "ferryql",
                           "-c", r"\df+ listed"], capture_output=True, text=True, check=True)
    assert psql.stdout.startswith('public|listed|text[]|"A" integer, text|func|stable|')
    assert "|python|" in psql.stdout


def test_the_first_format_opens_and_a_newer_one_is_left_alone(start_gateway):
    gateway = start_gateway({}, properties=ENABLED)
    with sqlite3.connect(gateway.data / "functions.db") as file:
        file.executescript("""
            CREATE TABLE functions (id, name, result_oid, volatility, is_strict, body, signature);
            CREATE TABLE arguments (function, position, name, type_oid);
            INSERT INTO functions VALUES (1, 'f', 25, 'i', 1, 'return x * 2', 'f(text)');
            INSERT INTO arguments VALUES (1, 0, 'x', 25);
            PRAGMA user_version = 1;""")
        assert gateway.run("SELECT f('a')") == [("aa",)]
        file.execute("PRAGMA user_version = 99")
    assert "has format 99" in gateway.command("SELECT f('a')").stderr


def test_the_time_limit_is_for_one_call(start_gateway):
    gateway = start_gateway({}, properties={**ENABLED, "python.timeout": "700ms"})
    state, message = failure(gateway, "int", "import re\nre.match('(a*)*b', 'a' * 99)")
    assert state == "57014" and "700 ms" in message and "line 2 in f" in message, message
    assert gateway.run(define("nap()", "int", "import time\ntime.sleep(0.01)\nreturn 1"),
                       "SELECT sum(nap()) FROM generate_series(1, 80)") == [(80,)]


def test_a_statement_timeout_stops_it(served):
    served.run(define("spin()", "int", SPIN))
    began = time.monotonic()
    with pytest.raises(errors.QueryCanceled, match="statement timeout"):
        served.run("SET statement_timeout = 200", "SELECT spin()")
    assert time.monotonic() - began < 1.2


def test_slow_functions_stall_no_one_else(start_gateway):
    gateway = start_gateway({}, properties={**ENABLED, "workers": 1, "python.max-workers": 2})
    gateway.run(define("hang(int)", "int", "import time\ntime.sleep(99)"),
                define("one()", "int", "return 1"))
    slow = [gateway.connect(user="slow") for _ in range(3)]
    with concurrent.futures.ThreadPoolExecutor() as pool:
        waits = [pool.submit(each.execute, "SELECT sum(hang(i)) FROM generate_series(1, 900000) i")
                 for each in slow]
        wait_until(lambda: len(workers(gateway)) == 2)
        assert gateway.run("SELECT sum(one()) FROM generate_series(1, 900000)") == [(900000,)]
        assert len(workers(gateway)) == 2
        for each, wait in zip(slow, waits):
            each.cancel()
            assert isinstance(wait.exception(timeout=1), errors.QueryCanceled)
            each.close()


def test_workers_are_reused_replaced_and_die_with_the_gateway(lab):
    gateway = Gateway(lab, {}, ENABLED)
    first = call(gateway, "int", "import os\nreturn os.getpid()")
    assert workers(gateway) == [first]
    os.kill(first, signal.SIGKILL)
    wait_until(lambda: state_of(first) == "Z")
    (second,), = gateway.run(define("spin()", "int", SPIN), "SELECT f()")
    with gateway.connect() as connection:
        connection.pgconn.send_query(b"SELECT spin()")
        wait_until(lambda: state_of(second) == "R")
        os.kill(gateway.process.pid, signal.SIGKILL)
        wait_until(lambda: state_of(second) == "Z")
        connection.close()
    gateway.process.stop()


def test_the_sandbox_refuses_ordinary_calls(served, lab):
    secret = lab.folder("private") / "secret"
    secret.write_text("kept")
    with socket.create_server((HOST, 0)) as listener:
        attempts = [
            f"open('{secret}').read()", f"open('{secret}', 'w')", f"os.unlink('{secret}')",
            f"os.open('{secret}', os.O_RDONLY | os.O_TRUNC)", f"os.chmod('{secret}', 0)",
            f"open('{secret}.new', 'w')", f"os.listdir('{served.data}')",
            f"open('{served.etc}/ferryql.properties')", f"open('{served.data}/functions.db')",
            f"open('/proc/{served.process.pid}/environ')", f"os.kill({served.process.pid}, 0)",
            f"socket.create_connection({listener.getsockname()})", "os.fork()",
            "subprocess.run([sys.executable, '-V'])", "os.execv(sys.executable, ['python3', '-V'])"]
        for attempt in attempts:
            _, message = failure(served, "int", f"import os, socket, subprocess, sys\n{attempt}")
            assert "PermissionError" in message, attempt
    assert secret.read_text() == "kept"
    pid = call(served, "int", "import os\nreturn os.getpid()")
    assert b"hunter2" not in Path(f"/proc/{pid}/environ").read_bytes()
    assert "CapEff:\t0000000000000000" in Path(f"/proc/{pid}/status").read_text()
    assert {os.readlink(fd).split(":")[0] for fd in Path(f"/proc/{pid}/fd").iterdir()} == {
        "/dev/null", "pipe"}


def test_a_virtual_environment_brings_its_packages(lab, start_gateway):
    venv = lab.folder("venv")
    subprocess.run(["/usr/bin/python3", "-m", "venv", "--without-pip", venv], check=True)
    (next(venv.glob("lib/*/site-packages")) / "house.py").write_text("RATE = 25")
    properties = {**ENABLED, "python.interpreter": venv / "bin/python"}
    gateway = start_gateway({}, properties=properties)
    assert call(gateway, "int", "import house\nreturn house.RATE") == 25
    exposed = start_gateway({}, properties=properties, data=venv / "lib/data")
    assert "which Python must read" in failure(exposed, "int", "return 1")[1]
    (venv / "bin/python").unlink()
    assert "bin/python: No such file" in gateway.command("SELECT f()").stderr
