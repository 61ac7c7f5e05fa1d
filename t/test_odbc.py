"""What is particular to ODBC, through real drivers."""

import os
import signal
from pathlib import Path

from lib.answers import ask
from lib.conformance import eventually, on
from subjects.odbc import driver, odbc_properties

# Characters of every length, so that some straddle the pieces in which a value is read.
LONG_TEXT = "aä日🚢" * 30001
LONG_QUERY = "SELECT md5(body), md5(data) FROM lengthy ORDER BY id"


def check_long_values(trial):
    expected = trial.theirs.execute("SELECT md5(%s::text)", [LONG_TEXT]).fetchone()[0]
    answer = trial.ask(LONG_QUERY)
    assert answer.rows == [(expected, expected), (None, None)], answer.message


@on("odbc_postgresql", "odbc_mariadb", "odbc_sqlite")
def test_long_values_come_whole(trial):
    text, binary, mark = {"odbc_postgresql": ("text", "bytea", "%s"),
                          "odbc_mariadb": ("longtext", "longblob", "%s"),
                          "odbc_sqlite": ("varchar(3)", "blob", "?")}[trial.name]
    source = trial.subject.source
    source.run(f"CREATE TABLE lengthy (id int, body {text}, data {binary})")
    connection = source.connect()
    connection.cursor().execute(f"INSERT INTO lengthy VALUES (1, {mark}, {mark}), (2, NULL, NULL)",
                                [LONG_TEXT, LONG_TEXT.encode()])
    connection.close()
    check_long_values(trial)


@on("virtuoso")
def test_long_values_come_whole_from_virtuoso(trial):
    utf8 = "repeat('{}', 30001)".format("".join(f"\\{byte:03o}" for byte in "aä日🚢".encode()))
    trial.subject.run(
        "CREATE TABLE lengthy (id int, body long nvarchar, data long varbinary)",
        f"INSERT INTO lengthy VALUES (1, charset_recode({utf8}, 'UTF-8', '_WIDE_'), {utf8})",
        "INSERT INTO lengthy VALUES (2, NULL, NULL)")
    check_long_values(trial)


@on("odbc_mariadb")
def test_names_and_awkward_columns(trial):
    trial.subject.source.run(
        "CREATE TABLE `Größe` (`日` char(4), u int unsigned, b bigint unsigned, f float, d date, "
        "z timestamp NULL, t time)", "SET sql_mode = ''",
        "INSERT INTO `Größe` VALUES ('Ab', 4294967295, 18446744073709551615, 1.2345678, "
        "'0000-00-00', '2024-01-01 00:00:00', '-100:00:00')")
    answer = trial.ask('SELECT * FROM "Größe" WHERE d IS NULL AND "日" = \'Ab\'')
    assert answer.rows == [("Ab", "4294967295", "18446744073709551615", "1.2345678", None,
                            "2024-01-01 00:00:00+00", "-100:00:00")], answer.message
    assert trial.ask('SELECT count(*) FROM "Größe" WHERE "日" = \'ab\'').rows == [("0",)]


@on("odbc_postgresql")
def test_postgresql_groups_text_exactly(trial):
    trial.subject.source.run(
        "CREATE COLLATION loose (provider=icu, locale='und-u-ks-level1', deterministic=false)",
        "CREATE TYPE mood AS ENUM ('glad')",
        "CREATE TABLE words (word varchar(9) COLLATE loose, padded char(3), mood mood)",
        "INSERT INTO words SELECT (ARRAY['a', 'A', 'ä', '', NULL])[n % 5 + 1], 'x', 'glad' "
        "FROM generate_series(1, 5000) n", "ANALYZE words")
    keys = {"word": ["", "A", "a", "ä", None], "padded": ["x"], "mood": ["glad"]}
    for key, groups in keys.items():
        sql = f"SELECT {key}, count(*) FROM words GROUP BY 1 ORDER BY 1"
        assert trial.ask(sql).rows == [(group, str(5000 // len(groups))) for group in groups]
        assert "GROUP BY" in str(trial.ask(f"EXPLAIN {sql}").rows)


@on("odbc_postgresql")
def test_postgresql_compares_other_types_as_the_text_that_they_read_as(trial):
    values = {"size": "big", "pair": "(,)", "json": "{}", "interval": "1 day", "int[]": "{1}",
              "inet": "10.0.0.1", "point": "(1,2)"}
    columns = ", ".join(f"'{value}'::{kind} c{i}" for i, (kind, value) in enumerate(values.items()))
    trial.subject.source.run(
        "CREATE TYPE size AS ENUM ('big')", "CREATE TYPE pair AS (a int, b int)",
        f"CREATE TABLE others AS SELECT {columns} FROM generate_series(1, 2)")
    for i, value in enumerate(values.values()):
        for rest, count in ((f"WHERE c{i} = 'other'", 0), (f"WHERE c{i} IN ('x', '{value}')", 2),
                            (f"WHERE c{i} IS NULL", 0), (f"WHERE c{i} IS NOT NULL", 2),
                            (f"JOIN (VALUES ('x'), ('{value}')) v (c{i}) USING (c{i})", 2),
                            (f"a JOIN others b ON a.c{i} = b.c{i}", 4)):
            assert trial.rows(f"SELECT count(*) FROM others {rest}") == [(str(count),)], rest


@on("odbc_postgresql")
def test_postgresql_works_on_decimals_that_have_a_precision(trial):
    for run in trial.subject.source.run, trial.theirs.execute:
        run("CREATE TABLE amounts AS SELECT k, x, x::numeric(12, 2) AS cents, "
            "x::numeric(28, 9) AS fine, x::numeric(5, -1) AS tens FROM generate_series(1, 2) k, "
            "unnest(ARRAY[1.5, 0.1234567891, -22.500, NULL, nullif(k, 1) * numeric 'NaN']) x")
    for x in "x", "cents", "fine", "tens":
        trial.check(f"SELECT k, min({x}), max({x}), sum({x}) FROM amounts GROUP BY k ORDER BY k")
        for test in "> 1", "< 0.123", "= -22.5", "<> 1.5", "= 'NaN'":
            trial.check(f"SELECT {x}, k FROM amounts WHERE {x} {test} ORDER BY 1, 2")
    assert "sum(t1" in str(trial.ask("EXPLAIN SELECT sum(cents) FROM amounts").rows).lower()


@on("odbc_postgresql")
def test_a_dsn(trial, start_gateway):
    ini = trial.lab.folder("dsn") / "odbc.ini"
    ini.write_text(f"[shop]\nDriver={driver('psqlodbca.so')}\nServername=127.0.0.1\n"
                   f"Port={trial.subject.port}\nDatabase=source\n")
    gateway = start_gateway({"source": odbc_properties("shop", "test"),
                             "lost": odbc_properties("absent", "test", "hidden")},
                            env={"ODBCINI": str(ini)})
    trial.check("SELECT id, name FROM samples", gateway=gateway)
    message = trial.ask("SELECT * FROM lost.public.t", gateway).message
    assert "odbcinst" in message and "hidden" not in message


@on("odbc_postgresql")
def test_cancel_reaches_a_query_that_is_running(trial):
    source = trial.subject.source
    source.run("CREATE VIEW many_seconds AS SELECT 1 AS n FROM pg_sleep(60)")
    with trial.connect() as connection:
        connection.pgconn.send_query(b"SELECT n FROM many_seconds")
        assert eventually(lambda: source.run(
            "SELECT 1 FROM pg_stat_activity WHERE wait_event = 'PgSleep'"))
        connection.cancel()
        assert b"cancel" in connection.pgconn.get_result().error_message
        connection.pgconn.get_result()
    assert eventually(lambda: not trial.subject.is_busy())


@on("odbc_postgresql")
def test_a_driver_that_would_keep_a_whole_result_is_told_to_stream(trial):
    trial.subject.source.run("CREATE VIEW ends_badly AS SELECT i, 1 / (i - 5000000) AS n "
                             "FROM (SELECT generate_series(1, 5000000) AS i) s")
    answer = trial.ask("SELECT n FROM ends_badly WHERE md5(i::text) > '' LIMIT 1")
    assert answer.rows == [("0",)], answer.message


@on("odbc_sqlite")
def test_a_driver_that_crashes_is_replaced(trial):
    gateway = trial.start_gateway()
    with trial.connect(gateway) as connection:
        assert ask(connection, "SELECT count(*) FROM samples").rows == [("10",)]
        hosts = [int(pid) for path in Path(f"/proc/{gateway.process.pid}/task").glob("*/children")
                 for pid in path.read_text().split()]
        assert hosts
        for pid in hosts:
            os.kill(pid, signal.SIGKILL)
        assert ask(connection, "SELECT count(*) FROM samples").rows == [("10",)]


@on("odbc_postgresql")
def test_the_dialect_for_unknown_products(trial):
    gateway = trial.start_gateway(changes={"odbc.product": "ANSI"})
    sql = "SELECT born, count(*), max(big) FROM samples WHERE born < '2024-01-01' GROUP BY born"
    trial.check(sql, "SELECT id, name FROM samples ORDER BY grp DESC, id LIMIT 5",
                "SELECT a.id FROM samples a JOIN samples b ON a.grp = b.id WHERE NOT b.big > 0",
                gateway=gateway)
    [scan] = trial.scans(f"{sql} LIMIT 9", gateway)
    assert "{d '2024-01-01'}" in scan["Request"] and "GROUP BY" in scan["Request"]
    assert "LIMIT" not in scan["Request"]
