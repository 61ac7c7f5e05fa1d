"""What every connector must do, whatever its source."""

import itertools
import socket
import statistics
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from dataclasses import dataclass

import psycopg
import pytest

from lib.answers import ask
from lib.lab import HOST, wait_until
from lib.relay import Relay

BIG_ROWS = 200_000
NUMBERS = {
    "pg": "generate_series(1, {0}) numbers (seq)",
    "mysql": "seq_1_to_{0}",
    "sqlite": "(WITH RECURSIVE s (seq) AS (SELECT 1 UNION ALL SELECT seq + 1 FROM s "
              "WHERE seq < {0}) SELECT seq FROM s)",
}
SCHEMAS = {"pg": "public", "mysql": "test", "sqlite": "main"}
# The gateway's sessions, each with whether it is running a query.
SESSIONS = {
    "pg": "SELECT pid, state = 'active' FROM pg_stat_activity "
          "WHERE application_name = 'ferryql' AND backend_type = 'client backend'",
    "mysql": "SELECT id, command <> 'Sleep' FROM information_schema.processlist "
             "WHERE id <> connection_id() AND db IS NULL",
}
KILL = {"pg": "SELECT pg_terminate_backend({}, 5000)", "mysql": "KILL {}"}
table_numbers = itertools.count()


@dataclass
class Subject:
    name: str
    source: object

    def table(self, table):
        return f"{self.name}.{SCHEMAS[self.name]}.{table}"

    def create(self, columns, *rows):
        table = f"conform_{next(table_numbers)}"
        self.source.run(f"CREATE TABLE {table} ({columns})",
                        *(f"INSERT INTO {table} VALUES ({row})" for row in rows))
        return table

    def at_port(self, port):
        """The keys of a catalog file that looks for the server there."""
        url = self.source.properties["connection-url"].replace(str(self.source.port), str(port))
        return {**self.source.properties, "connection-url": url}

    def sessions(self, running=False):
        return [id for id, active in self.source.run(SESSIONS[self.name]) if active or not running]


@pytest.fixture(scope="module")
def subjects(pg, mysql, sqlite):
    subjects = {name: Subject(name, source)
                for name, source in {"pg": pg, "mysql": mysql, "sqlite": sqlite}.items()}
    for name, subject in subjects.items():
        subject.source.run(
            "CREATE TABLE conform_big (id int, note text)",
            "INSERT INTO conform_big SELECT seq, 'a note that fills the pages of the table' FROM "
            + NUMBERS[name].format(BIG_ROWS),
            "CREATE VIEW conform_endless AS SELECT a.id, b.note FROM conform_big a, conform_big b",
            "CREATE VIEW conform_slow AS SELECT max(a.id % b.id) AS n "
            "FROM conform_big a, conform_big b")
    pg.run("ANALYZE conform_big")
    yield subjects
    for subject in subjects.values():
        subject.source.run("DROP VIEW conform_endless", "DROP VIEW conform_slow",
                           "DROP TABLE conform_big")


@pytest.fixture(params=list(SCHEMAS))
def each(request, subjects):
    return subjects[request.param]


@pytest.fixture(params=list(SESSIONS))
def server(request, subjects):
    return subjects[request.param]


@pytest.fixture
def client(gateway):
    with gateway.connect() as connection:
        yield connection


LONG_TEXT = "é" * 40_000
# A column's type, the type that it reads as, then pairs of a literal and how it prints.
TYPES = {
    "pg": [
        ("bool", "bool", "true", "t", "false", "f"),
        ("int2", "int2", "-32768", "-32768"),
        ("int4", "int4", "2147483647", "2147483647"),
        ("int8", "int8", "-9223372036854775808", "-9223372036854775808"),
        ("real", "float4", "0.1", "0.1", "'NaN'", "NaN"),
        ("float8", "float8", "'-0'", "-0", "5e-324", "5e-324"),
        ("numeric", "numeric", "1.50", "1.50", "7", "7", "1e40", "1" + "0" * 40, "'NaN'", "NaN"),
        ("numeric(30,4)", "numeric", "-0.0001", "-0.0001", "1e25", "1" + "0" * 25 + ".0000"),
        ("char(5)", "text", "' a '", " a", "''", ""),
        ("varchar(20)", "varchar", "'twelve bytes'", "twelve bytes", "'日本語 '", "日本語 "),
        ("text", "text", f"'{LONG_TEXT}'", LONG_TEXT),
        ("bytea", "bytea", "'\\x00ff'", "\\x00ff"),
        ("date", "date", "'0044-03-15 BC'", "0044-03-15 BC", "'infinity'", "infinity"),
        ("time", "time", "'24:00'", "24:00:00"),
        ("timetz", "timetz", "'01:02:03+05:30'", "01:02:03+05:30"),
        ("timestamptz", "timestamptz", "'2024-01-01 00:00+09'", "2023-12-31 15:00:00+00"),
        ("interval", "interval", "'1 mon -2 days 0.5 s'", "1 mon -2 days +00:00:00.5"),
        ("uuid", "uuid", f"'{'ab' * 16}'", "abababab-abab-abab-abab-abababababab"),
        ("json", "json", "'{\"a\" :1}'", '{"a" :1}'),
        ("jsonb", "jsonb", "'{\"b\":1.0,\"a\":[]}'", '{"a": [], "b": 1.0}'),
        ("int[]", "_int4", "'[0:1]={1,NULL}'", "[0:1]={1,NULL}"),
        ("char(3)[]", "_text", "'{a}'", "{a}"),
        ("inet", "text", "'10.0.0.1'", "10.0.0.1"),
        ("int4range", "text", "'[1,3]'", "[1,4)"),
        ("information_schema.cardinal_number", "int4", "5", "5"),
    ],
    "mysql": [
        ("tinyint", "int2", "-128", "-128"),
        ("tinyint unsigned", "int2", "255", "255"),
        ("smallint unsigned", "int4", "65535", "65535"),
        ("mediumint", "int4", "-8388608", "-8388608"),
        ("int unsigned", "int8", "4294967295", "4294967295"),
        ("bigint", "int8", "-9223372036854775808", "-9223372036854775808"),
        ("bigint unsigned", "numeric", "1", "1", "18446744073709551615", "18446744073709551615"),
        ("decimal(65,30)", "numeric", "-1.5", "-1.5" + "0" * 29),
        ("decimal(6,2) zerofill", "numeric", "1.5", "1.50"),
        ("float", "float4", "1.0000001", "1.0000001"),
        ("double", "float8", "0.1", "0.1"),
        ("bit(10)", "int8", "513", "513"),
        ("year", "int2", "2024", "2024"),
        ("char(5)", "text", "' a '", " a"),
        ("varchar(20) CHARACTER SET latin1", "varchar", "'crème '", "crème "),
        ("longtext", "text", f"'{LONG_TEXT}'", LONG_TEXT, "''", ""),
        ("set('a', 'b')", "text", "'b,a'", "a,b"),
        ("varbinary(4)", "bytea", "x'00ff'", "\\x00ff"),
        ("date", "date", "'0001-01-01'", "0001-01-01", "'2024-00-01'", None),
        ("datetime(6)", "timestamp", "'2024-02-29'", "2024-02-29 00:00:00", "0", None,
         "'9999-12-31 23:59:59.999999'", "9999-12-31 23:59:59.999999"),
        ("timestamp NULL", "timestamptz", "'2024-01-01 12:00:00'", "2024-01-01 12:00:00+00"),
        ("time(1)", "interval", "'-838:59:58.5'", "-838:59:58.5", "0", "00:00:00"),
        ("uuid", "uuid", "'123e4567-e89b-12d3-a456-426655440000'",
         "123e4567-e89b-12d3-a456-426655440000"),
        ("inet6", "text", "'::1'", "::1"),
    ],
    "sqlite": [
        ("INTEGER", "int8", "'12'", "12", "-9223372036854775808", "-9223372036854775808"),
        ("REAL", "float8", "1", "1", "9e999", "Infinity"),
        ("DECIMAL(8,2)", "numeric", "0.1", "0.10", "4", "4.00", "1.005", "1.01"),
        ("NUMERIC", "numeric", "0.1", "0.1", "9007199254740993", "9007199254740993"),
        ("BOOLEAN", "bool", "1", "t", "'false'", "f"),
        ("VARCHAR(2)", "varchar", "'longer'", "longer", "''", ""),
        ("TEXT", "text", f"'{LONG_TEXT}'", LONG_TEXT, "5", "5"),
        ("BLOB", "bytea", "x'00ff'", "\\x00ff", "x''", "\\x"),
        ("DATE", "date", "'2024-02-29'", "2024-02-29"),
        ("DATETIME", "timestamp", "'2024-02-29T01:02:03.5'", "2024-02-29 01:02:03.5"),
        ("TIMESTAMPTZ", "timestamptz", "'2024-01-01 00:00:00+09:00'", "2023-12-31 15:00:00+00"),
        ("TIME", "time", "'01:02'", "01:02:00"),
        ("JSON", "json", "'[1, 2]'", "[1, 2]"),
        ("", "text", "1", "1", "'a'", "a"),
    ],
}


def test_types(each, client, reference):
    types = TYPES[each.name]
    count = 1 + max(len(values) for _, _, *values in types) // 2
    literals = [(values[0::2] + ["NULL"] * count)[:count] for _, _, *values in types]
    printed = [(values[1::2] + [None] * count)[:count] for _, _, *values in types]
    table = each.table(each.create(
        "id int, " + ", ".join(f"c{i} {declared}" for i, (declared, *_) in enumerate(types)),
        *(f"{i}, " + ", ".join(row) for i, row in enumerate(zip(*literals)))))
    oids = dict(reference.run("SELECT typname, oid FROM pg_type"))
    columns = ", ".join(f"c{i}" for i in range(len(types)))

    # Beside a big table, the same rows come by the way of long results.
    for rest in ["", f", (SELECT max(note || random()) FROM {each.table('conform_big')}) big"]:
        answer = ask(client, f"SELECT {columns} FROM {table} t {rest} ORDER BY id")
        assert answer.types == [oids[name] for _, name, *_ in types], answer.message
        assert list(map(list, zip(*answer.rows))) == printed


@pytest.mark.parametrize("name, declared, literal, sqlstate", [
    ("mysql", "text", "'a\\0b'", "22021"),
    ("mysql", "text", "'a text that is long, with a \\0'", "22021"),
    ("sqlite", "text", "CAST(x'c328' AS text)", "22021"),
    ("sqlite", "text", "x'00'", "22P02"),
    ("sqlite", "int", "1.5", "22P02"),
    ("sqlite", "real", "'n/a'", "22P02"),
    ("sqlite", "boolean", "2", "22P02"),
    ("sqlite", "decimal(3,1)", "100", "22P02"),
    ("sqlite", "date", "'now'", "22P02"),
    ("sqlite", "datetime", "1700000000", "22P02"),
])
def test_value_that_cannot_be_read(subjects, client, name, declared, literal, sqlstate):
    table = subjects[name].create(f"id int, odd {declared}", f"1, {literal}")
    answer = ask(client, f"SELECT * FROM {subjects[name].table(table)}")
    assert answer.sqlstate == sqlstate and table in answer.message and "odd" in answer.message
    assert ask(client, f"SELECT id FROM {subjects[name].table(table)}").rows == [("1",)]


@pytest.mark.parametrize("name, declared, first, second", [
    ("mysql", "varchar(2) COLLATE cp932_bin", "x'81E0'", "x'8790'"),
    ("sqlite", "blob", "'a'", "x'61'"),
])
def test_unique_values_that_read_alike(subjects, client, name, declared, first, second):
    subject = subjects[name]
    table = subject.table(subject.create(f"k {declared} NOT NULL UNIQUE", first, second))
    answer = ask(client, f"SELECT min(k::text), count(*) FROM {table} a LEFT JOIN {table} b "
                 "USING (k) GROUP BY k")
    assert [count for _, count in answer.rows] == ["4"], answer.message
    assert len(ask(client, f"SELECT k FROM {table} WHERE k = '{answer.rows[0][0]}'").rows) == 2


def test_text_ordered_by_bytes_meets_its_own_column_again(subjects, client):
    table = subjects["pg"].create('s text COLLATE "de-x-icu"', "'a'", "'B'")
    answer = ask(client, "SET disabled_rules = 'keep_cheaper_work'; SELECT s FROM "
                 f"(SELECT min(s) FROM pg.public.{table}) m JOIN pg.public.{table} ON min = s")
    assert answer.rows == [("B",)], answer.message


def test_prefix_search_in_every_mysql_collation(subjects, client, mysql):
    """The index must find at least the rows that start with the same bytes."""
    collations = mysql.run("SELECT collation_name FROM information_schema.collations"
                           " WHERE character_set_name IN ('utf8mb4', 'latin1')")
    starts = ["c", "ch", "cha", "aa", "ll", "dz", "c ", "c -"]
    lost = []
    for collation, in collations:
        ends = ["", "\t", " ", "z", "ÿ"] + ["🍵", "\uffff"] * collation.startswith("utf8mb4")
        words = [start + end for start in starts for end in ends]
        table = subjects["mysql"].create(f"s varchar(9) COLLATE {collation}, KEY (s)",
                                         "), (".join(f"'{word}'" for word in words))
        for start in starts:
            answer = ask(client, f"SELECT s FROM mysql.test.{table} WHERE s LIKE '{start}%'")
            if len(answer.rows) != sum(word.startswith(start) for word in words):
                lost.append((collation, start))
    assert not lost


def test_empty_table(each, client):
    answer = ask(client, f"SELECT * FROM {each.table(each.create('a int, b text'))}")
    assert (answer.names, answer.rows) == (["a", "b"], [])


def test_two_long_scans_in_one_statement(each, client):
    big = each.table("conform_big")
    answer = ask(client, "SET pushdown = off; SELECT count(*), sum(a.id), min(b.note) "
                 f"FROM {big} a JOIN {big} b USING (id)")
    assert answer.rows == [(str(BIG_ROWS), str(sum(range(BIG_ROWS + 1))),
                            "a note that fills the pages of the table")], answer.message


def test_cursors_take_turns_in_one_snapshot(each, client):
    client.execute("BEGIN ISOLATION LEVEL REPEATABLE READ")
    for name in "ab":
        client.execute(f"DECLARE {name} CURSOR FOR SELECT * FROM {each.table('conform_big')}")
        assert len(client.execute(f"FETCH 10 FROM {name}").fetchall()) == 10
    client.execute("CLOSE b")
    assert client.execute("MOVE ALL FROM a").rowcount == BIG_ROWS - 10
    assert client.execute(f"SELECT count(*) FROM {each.table('kinds')}").fetchall() == [(6,)]


def test_more_statements_than_stay_prepared(each, client):
    for width in [*range(1, 80), 1, 2]:
        terms = " OR ".join(f"weight > {10 + i}" for i in range(width))
        answer = ask(client, f"SELECT id FROM {each.table('kinds')} WHERE {terms}")
        assert answer.rows == [("3",)], answer.message


def test_limit_stops_the_source(each, client):
    endless = each.table("conform_endless")
    answer = ask(client, f"SET pushdown = off; SELECT * FROM {endless} LIMIT 3")
    assert len(answer.rows) == 3, answer.message
    if each.name in SESSIONS:
        wait_until(lambda: not each.sessions(running=True))
    assert ask(client, f"SELECT count(*) FROM {each.table('kinds')}").rows == [("6",)]


def test_cancel_reaches_the_source(each, client):
    slow = f"SELECT * FROM {each.table('conform_slow')}"
    assert ask(client, f"SET statement_timeout = 300; {slow}").sqlstate == "57014"
    if each.name in SESSIONS:
        wait_until(lambda: not each.sessions(running=True))
    assert ask(client, f"SELECT count(*) FROM {each.table('kinds')}").rows == [("6",)]


def test_source_killed_in_mid_result(server, client):
    client.execute("BEGIN")
    client.execute(f"DECLARE c CURSOR FOR SELECT * FROM {server.table('conform_endless')}")
    client.execute("FETCH 1 FROM c")
    with ThreadPoolExecutor() as threads:
        rest = threads.submit(ask, client, "MOVE ALL FROM c")
        for session in server.sessions(running=True):
            server.source.run(KILL[server.name].format(session))
        assert rest.result().sqlstate == "08006" and server.name in rest.result().message


def test_stale_connections_are_replaced_unseen(server, client):
    for sql in [f"SELECT count(*) FROM {server.table('kinds')}",
                f"SET pushdown = off; SELECT max(id) FROM {server.table('conform_big')}"]:
        before = ask(client, sql)
        for session in server.sessions():
            server.source.run(KILL[server.name].format(session))
        assert before.rows and ask(client, sql) == before


def test_source_that_is_down(server, lab, start_gateway, sqlite):
    gateway = start_gateway({"down": server.at_port(lab.free_port()), "up": sqlite})
    with gateway.connect() as client:
        answer = ask(client, "SELECT * FROM down.s.t")
        assert answer.sqlstate == "08001" and '"down"' in answer.message
        assert "is running" in answer.message
        assert ask(client, "SELECT count(*) FROM up.main.kinds").rows == [("6",)]


def test_source_that_never_answers(server, start_gateway):
    with socket.create_server((HOST, 0)) as silent:
        gateway = start_gateway({"mute": {**server.at_port(silent.getsockname()[1]),
                                          "connection-timeout": "1s"}})
        with gateway.connect() as client:
            assert ask(client, "SELECT * FROM mute.s.t").sqlstate == "08001"


def test_source_that_falls_silent(server, start_gateway):
    with Relay(server.source.port) as relay:
        gateway = start_gateway({server.name: {**server.at_port(relay.port),
                                               "metadata.timeout": "1s"}})
        with gateway.connect() as client:
            assert ask(client, f"SELECT * FROM {server.table('kinds')}").rows
            relay.mute()
            assert "metadata.timeout" in ask(client, f"TABLE {server.table('items')}").message
            assert ask(client, f"SELECT * FROM {server.table('items')}").rows


def test_changed_table(each, client):
    table = each.create("id int, v int", "1, 1069547520")
    sql = f"SELECT * FROM {each.table(table)} WHERE id = 1"
    assert ask(client, sql).rows == [("1", "1069547520")]
    each.source.run(f"DROP TABLE {table}", f"CREATE TABLE {table} (id int, v real)",
                    f"INSERT INTO {table} VALUES (1, 1.5)")
    at_once = ask(client, sql)
    assert at_once.sqlstate or at_once.rows == [("1", "1.5")]
    each.source.run(f"ALTER TABLE {table} ADD COLUMN w int")
    wait_until(lambda: ask(client, sql).rows == [("1", "1.5", None)])
    each.source.run(f"DROP TABLE {table}")
    wait_until(lambda: ask(client, sql).sqlstate == "42P01")


def test_changed_type_is_not_misread_in_a_long_result(subjects, client, pg):
    pg.run("CREATE TABLE conform_retyped AS SELECT id FROM conform_big", "ANALYZE conform_retyped",
           "CREATE TABLE conform_floats AS SELECT 0.5::real AS id")
    sql = "SET pushdown = off; SELECT max(id) FROM pg.public.conform_retyped"
    assert ask(client, sql).rows == [(str(BIG_ROWS),)]
    pg.run("DROP TABLE conform_retyped", "ALTER TABLE conform_floats RENAME TO conform_retyped")
    answer = ask(client, sql)
    assert answer.sqlstate == "HV021" or answer.rows == [("0.5",)]
    assert ask(client, sql).rows == [("0.5",)]


def test_replaced_sqlite_file(lab, start_gateway, sqlite):
    folder = lab.folder("replaced")
    old, new = (type(sqlite)(folder / name) for name in ["old.db", "new.db"])
    for number, source in enumerate([old, new]):
        source.run("CREATE TABLE t (n int)", f"INSERT INTO t VALUES ({number})")
    gateway = start_gateway({"file": old})
    assert gateway.run("SELECT n FROM file.main.t") == [(0,)]
    new.path.replace(old.path)
    assert gateway.run("SELECT n FROM file.main.t") == [(1,)]


def test_broken_sqlite_view_hides_no_other_table(lab, start_gateway, sqlite):
    source = type(sqlite)(lab.folder("broken") / "broken.db")
    source.run("CREATE TABLE t (n int)", "CREATE VIEW v AS SELECT * FROM gone")
    assert start_gateway({"file": source}).run(
        "SELECT table_name, column_name FROM information_schema.columns"
        " WHERE table_schema = 'file__main'") == [("t", "n")]


def test_short_statement_takes_one_round_trip(server, start_gateway):
    with Relay(server.source.port) as relay:
        gateway = start_gateway({server.name: server.at_port(relay.port)})
        trips = []
        with gateway.connect() as client:
            for key in range(1, 13):
                before = relay.requests
                assert ask(client, f"SELECT n FROM {server.table('items')} WHERE id = {key}").rows
                trips.append(relay.requests - before)
    # The first connects and prepares, and one each second checks the table's definition.
    assert statistics.median(trips) == 1, trips


def test_big_table_is_read_in_ranges(subjects, start_gateway, pg):
    gateway = start_gateway({"pg": pg}, properties={"workers": 2})
    with gateway.connect() as client:
        client.execute("BEGIN ISOLATION LEVEL REPEATABLE READ")

        def is_shared():
            """On a busy machine, one connection may read all ranges before another opens."""
            answer = ask(client, "SET pushdown = off; SELECT count(id) FROM pg.public.conform_big")
            assert answer.rows == [(str(BIG_ROWS),)]
            [(connections, snapshots)] = pg.run(
                "SELECT count(*), count(DISTINCT backend_xmin::text) FROM pg_stat_activity"
                " WHERE application_name = 'ferryql' AND query LIKE '%ctid%'")
            assert snapshots == 1
            return connections > 1

        wait_until(is_shared)


def test_pool_is_bounded(each, start_gateway):
    gateway = start_gateway({each.name: {**each.source.properties, "connection-pool.max-size": 3,
                                         "connection-pool.wait-timeout": "200ms"}})
    sql = f"SELECT count(*) FROM {each.table('kinds')}"
    with ExitStack() as stack:
        first, second, third = (stack.enter_context(gateway.connect()) for _ in range(3))
        for holder in first, second:
            assert ask(holder, f"BEGIN ISOLATION LEVEL REPEATABLE READ; {sql}").rows
        assert ask(third, sql).sqlstate == "53300"
        first.execute("COMMIT")
        assert ask(third, sql).rows == [("6",)]


def test_scans_and_splits_share_a_snapshot(server, client):
    table = server.create("id int PRIMARY KEY, n int")
    server.source.run(f"INSERT INTO {table} SELECT id, 0 FROM conform_big WHERE id <= 100000",
                      f"ANALYZE {'TABLE' if server.name == 'mysql' else ''} {table}")
    total = f"(SELECT sum(n) FROM {server.table(table)})"
    sql = f"SET pushdown = off; SELECT {total}, (SELECT sum(n * id) FROM {server.table(table)})"
    with ThreadPoolExecutor() as threads, closing(server.source.connect()) as writer:
        answers = threads.submit(lambda: [ask(client, sql) for _ in range(4)])
        while not answers.done():
            writer.cursor().execute(
                f"UPDATE {table} SET n = n + CASE id WHEN 50000 THEN -2 ELSE 1 END "
                "WHERE id IN (1, 50000, 99999)")
    assert [answer.rows for answer in answers.result()] == [[("0", "0")]] * 4


def test_data_error_keeps_its_sqlstate(subjects, client, pg):
    pg.run("CREATE VIEW conform_failing AS SELECT 1 / (id - 5000) AS n FROM conform_big")
    try:
        with pytest.raises(psycopg.errors.DivisionByZero):
            client.execute("SELECT * FROM pg.public.conform_failing")
    finally:
        pg.run("DROP VIEW conform_failing")
