"""The statements that write, on a store and on temporary tables, beside a real PostgreSQL."""

import itertools
import json
import threading

import psycopg
import pytest
from psycopg import errors

from lib.gateway import STORE, Gateway, run_ferryql
from lib.lab import ROOT
from lib.sources import PostgresDatabase, SQLite
from lib.web import Web

numbers = itertools.count()


def outcome(connection, sql, params=None):
    """The tag, columns, sorted rows and notices of a text's last statement, or its SQLSTATE."""
    notices = []

    def note(notice):
        notices.append(notice.sqlstate)
    connection.add_notice_handler(note)
    try:
        cursor = connection.execute(sql, params, prepare=False)
        while cursor.nextset():
            pass
        result = cursor.pgresult
        columns = range(result.nfields)
        rows = [[result.get_value(r, c) for c in columns] for r in range(result.ntuples)]
        return (result.command_status, [(result.fname(c), result.ftype(c)) for c in columns],
                sorted(rows, key=repr), notices)
    except psycopg.Error as error:
        return error.sqlstate
    finally:
        connection.remove_notice_handler(note)


@pytest.fixture
def shop(lab):
    source = SQLite(lab.folder("sqlite") / "shop.db")
    source.run("CREATE TABLE items (id INTEGER PRIMARY KEY, name TEXT)",
               "INSERT INTO items VALUES (1, 'x'), (2, 'y'), (3, 'z')")
    return source


@pytest.fixture
def served(start_gateway, shop):
    return start_gateway({"store": STORE, "other": STORE, "shop": shop,
                          "open": {**shop.properties, "allow-writes": "true"},
                          "shut": {**STORE, "allow-writes": "false"}})


@pytest.fixture
def pair(served, postgres_server):
    """A connection to the store, and one to an empty PostgreSQL database."""
    name = f"writes{next(numbers)}"
    postgres_server.plain.run(f"CREATE DATABASE {name}")
    with served.connect("store") as ours:
        with PostgresDatabase(postgres_server.plain.port, name).connect() as theirs:
            yield ours, theirs


@pytest.mark.parametrize("kind", ["TABLE", "TEMP TABLE"])
@pytest.mark.parametrize("script", ["rows", "tables", "transactions"])
def test_as_postgresql(pair, script, kind):
    faults = []
    for line in (ROOT / f"t/writes/{script}.sql").read_text().splitlines():
        sql = line.replace("CREATE TABLE", f"CREATE {kind}")
        got, expected = (outcome(connection, sql) for connection in pair)
        if got != expected:
            faults.append(f"{sql}\n  expected {expected}\n  got      {got}")
    assert not faults, "\n".join(faults)


def test_parameters_and_batches(pair):
    answers = []
    for connection in pair:
        connection.execute("CREATE TABLE t (id int NOT NULL, day date, name varchar(3))")
        cursor = connection.cursor()
        sql = "INSERT INTO t VALUES (%s, %s, %s)"
        cursor.executemany(sql, [(n, "2024-01-02", str(n)) for n in range(999)])
        assert cursor.rowcount == 999
        with pytest.raises(errors.StringDataRightTruncation):
            cursor.executemany(sql, [(-1, None, "a"), (-2, None, "long")])
        answers.append([outcome(connection, "DELETE FROM t WHERE id > %s", [5]),
                        outcome(connection, "UPDATE t SET day = %s WHERE id = 1", ["1999-01-01"]),
                        outcome(connection, "CREATE TABLE u AS SELECT %s::int AS n", [7]),
                        outcome(connection, "SELECT * FROM t, u")])
    assert answers[0] == answers[1]


@pytest.mark.parametrize(("sql", "sqlstate", "words"), [
    ("CREATE TABLE u (id int PRIMARY KEY)", "0A000", "PRIMARY KEY"),
    ("CREATE TABLE u (id int, UNIQUE (id))", "0A000", "UNIQUE"),
    ("CREATE TABLE u (id int CHECK (id > 0))", "0A000", "CHECK"),
    ("CREATE TABLE u (id int DEFAULT 1)", "0A000", "DEFAULT"),
    ("CREATE TABLE u (id serial)", "0A000", "serial"),
    ("CREATE TABLE u (id int) PARTITION BY HASH (id)", "0A000", "partitioning"),
    ("CREATE TABLE u (id int) WITH (sort_kye = 'id')", "22023", "sort_key"),
    ('CREATE TABLE u (id int) WITH ("view.query" = 1)', "22023", "view.query"),
    ("ALTER TABLE t ALTER n TYPE text", "0A000", "ADD, DROP"),
    ("INSERT INTO t VALUES (1) RETURNING n", "0A000", "RETURNING"),
    ("INSERT INTO t VALUES (1) ON CONFLICT DO NOTHING", "0A000", "ON CONFLICT"),
    ("INSERT INTO t (_row_id) VALUES (1)", "42703", "_row_id"),
    ("COPY t FROM '/etc/passwd'", "0A000", "\\copy"),
    ("COPY t FROM PROGRAM 'true'", "0A000", "\\copy"),
    ("CREATE TABLE shut.public.u (n int)", "25006", "allow-writes"),
    ("INSERT INTO shop.main.items VALUES (9)", "25006", "allow-writes"),
    ("DELETE FROM open.main.items", "0A000", "only a store"),
    ("BEGIN; INSERT INTO open.main.items VALUES (9)", "25001", "autocommit"),
    ("INSERT INTO open.main.items VALUES (9); SELECT 1", "25001", "autocommit"),
    ("DELETE FROM t; CREATE TABLE other.public.u (n int)", "25001", "Commit between"),
    ("CREATE TEMP TABLE u (n int); CREATE VIEW v AS TABLE u", "0A000", "temporary"),
])
def test_refusals(served, sql, sqlstate, words):
    served.run("CREATE TABLE t AS SELECT 1 AS n", dbname="store")
    with pytest.raises(psycopg.Error) as caught:
        served.run(sql, dbname="store")
    assert caught.value.sqlstate == sqlstate and words in str(caught.value)
    assert served.run("SELECT count(*) FROM store.public.t, shop.main.items") == [(3,)]


def test_tools_are_told_which_tables_take_rows(served):
    served.run("CREATE TABLE store.public.items (id int)")
    assert served.run("SELECT table_schema, is_insertable_into FROM information_schema.tables"
                      " WHERE table_name = 'items' ORDER BY 1") == [
        ("open__main", "YES"), ("shop__main", "NO"), ("store__public", "YES")]


def test_a_batch_into_a_source_is_whole_or_absent(served, shop):
    sql = "INSERT INTO open.main.items VALUES (%s, 'new')"
    with served.connect() as connection:
        with pytest.raises(errors.UniqueViolation):
            connection.cursor().executemany(sql, [(4,), (5,), (1,)])
        connection.cursor().executemany(sql, [(6,), (7,)])
    assert shop.run("SELECT id FROM items WHERE id > 3") == [(6,), (7,)]


def test_a_source_that_has_just_changed_is_read_anew(served, shop):
    served.run("TABLE shop.main.items")
    shop.run("ALTER TABLE items DROP COLUMN name")
    assert served.run("CREATE TEMP TABLE t AS TABLE shop.main.items", "TABLE t ORDER BY 1") == [
        (1,), (2,), (3,)]


def test_others_see_a_write_at_its_commit(served):
    count = "SELECT count(*) FROM t"
    with served.connect("store") as writer, served.connect("store") as reader:
        for _ in range(2):
            assert outcome(reader, count) == "42P01"
            writer.execute("CREATE TABLE t (n int)")
            for n in range(3):
                writer.execute("BEGIN; INSERT INTO t VALUES (1)")
                assert writer.execute(count).fetchone() == (n + 1,)
                assert reader.execute(count).fetchone() == (n,)
                writer.execute("COMMIT")
                assert reader.execute(count).fetchone() == (n + 1,)
            writer.execute("DROP TABLE t")


def test_a_commit_that_fails_is_reported(served):
    with served.connect("store") as first, served.connect("store") as second:
        first.execute("BEGIN; CREATE TABLE t AS SELECT 1 AS n")
        second.execute("CREATE TABLE t AS SELECT 2 AS n")
        assert outcome(first, "COMMIT") in ("40001", "42P07")
        assert first.execute("TABLE t").fetchall() == [(2,)]


def test_no_update_is_lost(served):
    served.run("CREATE TABLE store.public.t AS SELECT 0 AS n")

    def count():
        served.run(*["UPDATE store.public.t SET n = n + 1"] * 10)
    threads = [threading.Thread(target=count) for _ in range(3)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert served.run("TABLE store.public.t") == [(30,)]


def test_explain_writes_only_with_analyze(served):
    with served.connect("store") as connection:
        connection.execute("CREATE TABLE t AS SELECT 1 AS n")
        plan = connection.execute("EXPLAIN INSERT INTO t SELECT id FROM shop.main.items")
        assert plan.fetchone() == ("Insert on store.public.t",)
        for sql in "DELETE FROM t", "UPDATE t SET n = 2", "CREATE TABLE u AS TABLE t":
            assert connection.execute(f"EXPLAIN {sql}").fetchall()
        assert outcome(connection, "TABLE u") == "42P01"
        connection.execute("EXPLAIN ANALYZE INSERT INTO t VALUES (5)")
        connection.execute("EXPLAIN ANALYZE CREATE TABLE u AS TABLE t")
    assert served.run("SELECT sum(n) FROM store.public.u") == [(6,)]


def test_a_timeout_leaves_nothing(served):
    with served.connect("store") as connection:
        connection.execute("CREATE TABLE t (n bigint)")
        connection.execute("SET statement_timeout = 100")
        assert outcome(connection, "INSERT INTO t SELECT generate_series(1, 1e10::int8)") == "57014"
    assert served.run("TABLE store.public.t") == []


def test_views_hold_on_to_their_tables(served):
    with served.connect("store") as connection:
        connection.execute("CREATE TABLE t (a int, b int, c int); CREATE VIEW v AS SELECT a FROM t;"
                           "CREATE VIEW w AS TABLE v; CREATE VIEW x AS SELECT c FROM t")
        for sql in ("DROP TABLE t", "ALTER TABLE t RENAME TO u", "ALTER TABLE t DROP a",
                    "ALTER TABLE t RENAME a TO z"):
            assert outcome(connection, sql) == "2BP01"
        assert outcome(connection, "DROP TABLE v") == "42809"
        connection.execute("ALTER TABLE t DROP b, DROP c CASCADE")
        assert outcome(connection, "TABLE x") == "42P01"
        connection.execute("BEGIN; DROP TABLE t CASCADE; ROLLBACK")
        assert connection.execute("TABLE w").fetchall() == []
        connection.execute("DROP TABLE t CASCADE")
        assert outcome(connection, "TABLE w") == "42P01"


def test_temporary_tables_are_private(served):
    listed = "SELECT count(*) FROM pg_class WHERE relname = 'items' AND relpersistence = 't'"
    with served.connect("shop") as owner, served.connect("shop") as other:
        owner.execute("CREATE TEMP TABLE items AS SELECT 7 AS id")
        for _ in range(3):
            assert owner.execute("SELECT max(id) FROM items").fetchone() == (7,)
            assert other.execute("SELECT max(id) FROM items").fetchone() == (3,)
        assert owner.execute(listed).fetchone() == (1,)
        assert other.execute(listed).fetchone() == (0,)
        assert outcome(other, "TABLE pg_temp.items") == "42P01"
        oid, = owner.execute("SELECT 'items'::regclass::oid").fetchone()
        assert other.execute(f"SELECT {oid}::regclass::text").fetchone() == (str(oid),)


def test_keys_of_a_temporary_table_reach_the_source(served, shop):
    shop.run("WITH RECURSIVE r(n) AS (SELECT 4 UNION ALL SELECT n + 1 FROM r WHERE n < 50000) "
             "INSERT INTO items SELECT n, 'more' FROM r", "ANALYZE")
    plan = served.run("CREATE TEMP TABLE wanted AS SELECT 2 AS id UNION SELECT 40000",
                      "EXPLAIN ANALYZE SELECT name FROM wanted JOIN shop.main.items USING (id)")
    assert "2 keys" in str(plan), plan


def test_temporary_tables_are_bounded_and_leave_no_files(lab):
    folder = lab.folder("spill")
    with Gateway(lab, {}, {"temporary-tables.max-size": "1MB", "spill.folder": folder}) as gateway:
        with gateway.connect() as connection:
            connection.execute("CREATE TEMP TABLE t (a text)")
            fill = "INSERT INTO t SELECT md5(random()::text) FROM generate_series(1, 10000)"
            assert "53400" in [outcome(connection, fill) for _ in range(8)]
            connection.execute("TRUNCATE t")
            connection.execute(fill)
            assert list(folder.iterdir())
    assert not list(folder.iterdir())


def test_room_that_a_rollback_takes_back_is_counted_again(start_gateway):
    with start_gateway({}, {"temporary-tables.max-size": "1MB"}).connect() as connection:
        connection.execute("CREATE TEMP TABLE t (a text)")
        fill = "INSERT INTO t SELECT md5(random()::text) FROM generate_series(1, 10000)"
        assert "53400" in [outcome(connection, fill) for _ in range(8)]
        connection.execute(f"BEGIN; TRUNCATE t; {fill}; ROLLBACK")
        assert outcome(connection, fill) == "53400"


def test_scripts_over_http_and_on_the_command_line(served):
    script = "CREATE TEMP TABLE t (n int); INSERT INTO t VALUES (1), (2); SELECT sum(n) FROM t"
    assert Web(served).rows(script) == [[3]]
    done = run_ferryql("query", "--etc", served.etc, "--data", served.data, "--format=csv",
                       script.replace("INSERT INTO t VALUES (1), (2)", "COPY t FROM STDIN"),
                       input="4\n5\n")
    assert done.stdout.split() == ["sum", "9"], done.stderr


GRANTS = """
GRANT SELECT, CREATE ON store TO reader;
GRANT INSERT ON store.public TO loader;
GRANT DELETE, SELECT (n) ON store.public.t TO cleaner;
GRANT SELECT, CREATE, INSERT, DELETE ON store.mine TO owner;
"""
STATEMENTS = {
    "INSERT INTO t VALUES (1)": ["loader"],
    "SELECT count(*) FROM t": ["reader", "cleaner"],
    "DELETE FROM t WHERE n = 9": ["cleaner"],
    "DELETE FROM t WHERE secret = 9": [],
    "TRUNCATE t": ["cleaner"],
    "UPDATE t SET n = 1": [],
    "ALTER TABLE t SET (sort_key = 'n')": [],
    "DROP TABLE t": [],
    "CREATE TABLE u (n int)": [],
    "DROP TABLE IF EXISTS nope": ["reader", "loader", "cleaner", "owner"],
    "CREATE TEMP TABLE u (LIKE t); DROP TABLE u": ["reader"],
    "CREATE TABLE mine.u AS SELECT 1; ALTER TABLE mine.u RENAME TO v; DROP TABLE mine.v": ["owner"],
    "CREATE TEMP TABLE u AS SELECT 1 AS n; DELETE FROM u WHERE n = 1; DROP TABLE u":
        ["reader", "loader", "cleaner", "owner"],
}


def test_rights_and_the_audit_log(lab):
    data = lab.folder("data")
    users = ["reader", "loader", "cleaner", "owner"]
    for user in users:
        run_ferryql("user", "add", user, "--data", data, input="password\n")
    with Gateway(lab, {"store": STORE}, {"audit-log": data / "audit"}, (), data=data) as gateway:
        (gateway.etc / "access.sql").write_text(GRANTS)
        run_ferryql("query", "--etc", gateway.etc, "--data", data, "--database", "store",
                    "CREATE TABLE t (n int, secret int); CREATE SCHEMA mine")
        for user in users:
            with gateway.connect("store", user=user, password="password") as connection:
                for sql, allowed in STATEMENTS.items():
                    got = outcome(connection, sql)
                    assert (got not in ("42501", "3F000")) == (user in allowed), (user, sql, got)
                    assert isinstance(got, tuple) == (user in allowed), (user, sql, got)
    lines = [json.loads(line) for line in (data / "audit").read_text().splitlines()]
    assert [line["user"] for line in lines if line["event"] == "statement"
            and line["statement"].startswith("INSERT")] == ["loader"]
