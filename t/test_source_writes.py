"""CREATE TABLE AS, INSERT and DROP TABLE on PostgreSQL, MariaDB and SQLite."""

import itertools
import threading
import time
from contextlib import closing

import psycopg
import pytest

from lib.gateway import Gateway
from lib.lab import wait_until
from lib.relay import Relay
from lib.servers import start_pgbouncer
from lib.sources import SQLite

WRITES = {"allow-writes": "true"}
SCHEMAS = {"pg": "public", "mysql": "test", "sqlite": "main"}
numbers = itertools.count()
each = pytest.mark.parametrize("name", SCHEMAS)


@pytest.fixture(scope="module")
def sources(lab, pg, mysql):
    return {"pg": pg, "mysql": mysql, "sqlite": SQLite(lab.folder("sqlite") / "written.db")}


@pytest.fixture(scope="module")
def writer(lab, sources):
    catalogs = {name: source.properties | WRITES for name, source in sources.items()}
    catalogs |= {f"{name}_small": keys | {"connection-pool.max-size": 2}
                 for name, keys in catalogs.items()}
    with Gateway(lab, catalogs) as gateway:
        yield gateway


@pytest.fixture
def new(sources):
    """Names a table, here and at its source, which is made if it has columns."""
    made = []

    def name_table(name, columns=None, suffix=""):
        table = f"written_{next(numbers)}"
        made.append((name, table))
        if columns:
            sources[name].run(f"CREATE TABLE {table} ({columns}) {suffix}")
        return f"{name}.{SCHEMAS[name]}.{table}", table

    yield name_table
    for name, table in reversed(made):
        sources[name].run(f"DROP TABLE IF EXISTS {table}")


def failure(gateway, sql):
    with pytest.raises(psycopg.Error) as raised:
        run(gateway, sql)
    return raised.value


def run(gateway, *statements):
    """A table that was just made at the source may take a second to show."""
    deadline = time.monotonic() + 3
    while True:
        try:
            return gateway.run(*statements)
        except psycopg.errors.UndefinedTable:
            if time.monotonic() > deadline:
                raise
            time.sleep(0.1)


def through(relay, source):
    url = source.properties["connection-url"].replace(str(source.port), str(relay.port))
    return source.properties | WRITES | {"connection-url": url}


def tables_at(source, name):
    return {table for table, in source.run({
        "pg": "SELECT tablename FROM pg_tables WHERE schemaname = 'public'",
        "mysql": "SHOW TABLES", "sqlite": "SELECT name FROM sqlite_schema"}[name])}


VALUES = {
    "int2": "-32768, 32767", "int8": "-9223372036854775808, 9223372036854775807",
    "float8": "0.1, 1.7976931348623157e308, 5e-324, -1.2345678901234567e-5",
    "float4": "0.1, 3.4028235e38, 1e-45",
    "numeric": "0.1, -12345678901234567890.123456789012345678901234567890, 7",
    "numeric(15,2)": "9999999999999.99, -0.01, 5", "numeric(38,10)": "1e27 + 1e-10, 0",
    "text": r"""'', 'NULL', 'a ', 'A', '007', 'it''s \ "so", (a),(b)', E'\t\r\n\\N\x1a', '😀é',
                repeat('long ', 30000)""",
    "varchar(3)": "'😀😀😀', 'a  '", "bytea": r"'', '\x00ff275c0a'",
    "date": "'0001-01-01', '9999-12-31'", "timestamp": "'1969-12-31 23:59:59.999999'",
    "timestamptz": "'2024-03-31 02:30:00.000001+05:45'",
}
SAME_TEXT = {"uuid": "'00000000-0000-0000-0000-0000000000e1'", "time": "'24:00', '00:00:00.5'",
             "json": """'1.50', '{"a":  1e400}'""", "jsonb": """'[0.10, "é"]'"""}


def assert_same(gateway, mine, theirs, shown="v"):
    mine, theirs = (f"(SELECT {shown} FROM {rows} t)" for rows in (mine, theirs))
    assert gateway.run(f"({mine} EXCEPT ALL {theirs}) UNION ALL ({theirs} EXCEPT ALL {mine})") == []


@each
@pytest.mark.parametrize("repeats", [1, 1500], ids=["few", "bulk"])
def test_a_new_table_reads_back_the_same(writer, new, name, repeats):
    for type, values in (VALUES | SAME_TEXT).items():
        table, _ = new(name)
        rows = (f"(SELECT v::{type} FROM unnest(ARRAY[{values}, NULL]::{type}[]) v,"
                f" generate_series(1, {repeats}) n WHERE n = 1 OR length(v::text) < 100)")
        writer.run("SET timezone = 'America/St_Johns'", "SET datestyle = 'German'",
                   "SET extra_float_digits = -5", f"CREATE TABLE {table} AS {rows}")
        assert_same(writer, table, rows, "v::text" if type in SAME_TEXT else "v")


TYPED = {
    "bool": "true, false", "int2": "1, -2", "int4": "2147483647, 0", "float4": "0.1",
    "numeric": "10.50, -0.01, 100.00, 1.234", "varchar": "'a'", "varchar(3)": "'007'",
    "varchar(20000)": "'a'", "char(3)": "'a', '007'", "time": "'24:00', '00:00:00.5'",
    "time(0)": "'10:00'", "timestamp(0)": "'2024-01-01'", "timestamptz(3)": "'2024-01-01'",
    "uuid": SAME_TEXT["uuid"], "jsonb": SAME_TEXT["jsonb"]}


def printed(connection, sql):
    """Each column's type and modifier, and the rows as they are sent; or the SQLSTATE."""
    try:
        result = connection.execute(sql).pgresult
    except psycopg.Error as error:
        return error.sqlstate
    return [(result.ftype(i), result.fmod(i), [result.get_value(row, i)
             for row in range(result.ntuples)]) for i in range(result.nfields)]


@pytest.mark.parametrize("name", ["mysql", "sqlite"])
def test_a_new_table_keeps_its_types(writer, reference, new, name):
    table, there = new(name)
    columns = ", ".join(f"(ARRAY[{values}]::{type}[])[i]::{type} AS \"{type}\""
                        for type, values in TYPED.items())
    statements = [
        f"CREATE TABLE @ AS SELECT i, {columns} FROM generate_series(1, 4) i",
        "INSERT INTO @ (i, bool, \"numeric\", \"timestamp(0)\") "
        "VALUES (5, 'yes', 1 / 3.0, '2024-01-01 10:00:00.7')",
        "INSERT INTO @ (\"varchar(3)\") VALUES ('long')", "INSERT INTO @ (int2) VALUES (40000)",
        "SELECT * FROM @ ORDER BY i", "SELECT * FROM (SELECT * FROM @ ORDER BY i LIMIT 2) t "
        "JOIN @ u USING (i) ORDER BY i",
        'SELECT "numeric" FROM @ UNION ALL SELECT "numeric" FROM @ ORDER BY 1',
        'SELECT bool, sum("numeric"), sum(int4) FROM @ GROUP BY 1 ORDER BY 1',
        "SELECT i FROM @ WHERE bool AND \"char(3)\" = 'a ' AND \"numeric\" = 10.5"]
    with writer.connect() as mine, reference.connect() as theirs:
        for sql in statements:
            assert (printed(mine, sql.replace("@", table))
                    == printed(theirs, sql.replace("@", f"pg_temp.{there}"))), sql


def test_a_comment_that_does_not_suit_its_column_is_only_a_comment(writer, mysql, new):
    table, there = new("mysql", "a int COMMENT 'PG_BOOL', b longtext COMMENT 'PG_VARCHAR(x)', "
                                "c decimal(65,30) COMMENT 'PG_NUMERIC, least scale 1)'")
    run(writer, f"INSERT INTO {table} VALUES (2, 'b', 1)")
    assert writer.run(f"SELECT a, b, scale(c) FROM {table}") == [(2, "b", 30)]


@pytest.mark.parametrize("value, holders", [
    ("'NaN'::float8", {"pg"}), ("'-Infinity'::float8", {"pg", "sqlite"}),
    ("'NaN'::numeric", {"pg", "sqlite"}), ("1e-31", {"pg", "sqlite"}), ("1e35", {"pg", "sqlite"}),
    ("'infinity'::date", {"pg"}), ("'0044-03-15 BC'::timestamp", {"pg"}),
    ("'2040-01-01'::timestamptz", {"pg", "sqlite"}), ("interval '1 month'", {"pg"}),
    ("interval '-800 hours'", {"pg", "mysql"}), ("ARRAY['a', NULL]", {"pg"}),
    ("'10:00+02'::timetz", {"pg"}), ("ROW(1, 2)", set())])
def test_a_value_is_held_exactly_or_refused(writer, sources, new, value, holders):
    for name, source in sources.items():
        table, _ = new(name)
        before = tables_at(source, name)
        sql = f"CREATE TABLE {table} AS SELECT {value} AS v"
        if name in holders:
            writer.run(sql)
            assert_same(writer, table, f"(SELECT {value} AS v)")
        else:
            assert failure(writer, sql).sqlstate[:2] in ("22", "0A", "42")
            assert tables_at(source, name) == before


@each
def test_odd_names_and_case(writer, sources, name):
    table = f'{name}.{SCHEMAS[name]}."a`b""; --%s"'
    writer.run(f'CREATE TABLE {table} AS SELECT \'a\' AS "x`""?$1", true AS "select"',
               f"INSERT INTO {table} SELECT 'A' UNION ALL SELECT 'a '")
    assert writer.run(f'SELECT count(DISTINCT "x`""?$1"), sum("select"::int) FROM {table}') == [
        (3, 1)]
    assert failure(writer, f"CREATE TABLE {table} AS SELECT 1").sqlstate == "42P07"
    writer.run(f"DROP TABLE {table}")
    assert not any("a`b" in table for table in tables_at(sources[name], name))


@each
def test_constraints_and_defaults(writer, sources, new, name):
    parent, parent_there = new(name, "id int PRIMARY KEY")
    table, there = new(name, "id int PRIMARY KEY, n int DEFAULT 7 CHECK (n > 0), parent int, "
                             f"must int NOT NULL DEFAULT 1, FOREIGN KEY (parent) REFERENCES "
                             f"{parent_there} (id)")
    run(writer, f"INSERT INTO {table} (id) VALUES (0)")
    for count in 1, 6000:
        for columns, bad, sqlstate in [("id", "0", "23505"), ("id, n", "i, 0", "23514"),
                                       ("id, parent", "i, 5", "23503"),
                                       ("id, must", "i, NULL", "23502")]:
            good = "i" + {"id": "", "id, parent": ", NULL::int"}.get(columns, ", 1")
            error = failure(writer, f"INSERT INTO {table} ({columns}) SELECT {good} FROM "
                                    f"generate_series(2, {count}) i UNION ALL SELECT {bad} FROM "
                                    "generate_series(1, 1) i")
            assert error.sqlstate == sqlstate, error
    assert sources[name].run(f"SELECT * FROM {there}") == [(0, 7, None, 1)]
    assert failure(writer, f"DROP TABLE {parent}").sqlstate == "2BP01"


@pytest.mark.parametrize("name", ["mysql", "sqlite"])
def test_a_table_needs_a_column(writer, new, name):
    assert failure(writer, f"CREATE TABLE {new(name)[0]} AS SELECT").sqlstate == "0A000"


@each
def test_default_values(writer, sources, new, name):
    table, there = new(name, "n int DEFAULT 7")
    run(writer, f"INSERT INTO {table} DEFAULT VALUES")
    assert sources[name].run(f"SELECT * FROM {there}") == [(7,)]


def test_types_of_postgresql(writer, pg, new):
    pg.run("CREATE TYPE written_mood AS ENUM ('sad', 'ok')",
           "CREATE DOMAIN written_size AS numeric(4,1) CHECK (VALUE > 0)")
    table, there = new("pg", "mood written_mood, size written_size, code char(3), "
                             "moods written_mood[], address inet, id serial")
    run(writer, f"INSERT INTO {table} (mood, size, code) VALUES ('ok', 1.5, 'a')",
        f"INSERT INTO {table} (moods, address, code) VALUES ('{{ok,sad}}', '10.0.0.1', '')")
    assert pg.run(f"SELECT t::text FROM {there} t ORDER BY id") == [
        ('(ok,1.5,"a  ",,,1)',), ('(,,"   ","{ok,sad}",10.0.0.1,2)',)]
    assert failure(writer, f"INSERT INTO {table} (mood) VALUES ('OK')").sqlstate == "22P02"
    assert failure(writer, f"INSERT INTO {table} (size) VALUES (0)").sqlstate == "23514"


def test_a_column_that_has_changed_its_type_gets_no_other_types_bytes(writer, pg, new):
    table, there = new("pg", "n bigint")
    run(writer, f"INSERT INTO {table} VALUES (1)", f"SELECT * FROM {table}")
    pg.run(f"ALTER TABLE {there} ALTER n TYPE float8")
    try:
        writer.run(f"INSERT INTO {table} VALUES (1)")
    except psycopg.Error as error:
        assert error.sqlstate == "HV021"
    assert pg.run(f"SELECT DISTINCT n FROM {there}") == [(1,)]


ODD_COLUMNS = {
    "mysql": [
        ("bigint unsigned", "18446744073709551615", "-1"), ("tinyint", "127", "128"),
        ("bit(10)", "513", "1024"), ("year", "1999", "99"), ("binary(2)", r"'\x00ff'", r"'\x01'"),
        ("enum('a','it''s','1')", "'it''s'", "'A'"), ("set('a','b','c')", "'a,c'", "'c,a'"),
        ("datetime", "'2024-01-01 10:00'", "'2024-01-01 10:00:00.5'"),
        ("timestamp(3) NOT NULL", "'2024-01-01 10:00:00.123+02'", "NULL"),
        ("time", "'-10:00:01'", "'10:00:00.5'"), ("double(5,2)", "1.25", "1.255"),
        ("varchar(9) CHARSET latin1", "'é'", "'😀'"), ("tinytext", "'a'", "repeat('é', 200)"),
        ("int PRIMARY KEY AUTO_INCREMENT", "0", "NULL")],
    "sqlite": [
        ("NUMERIC", "0.1", "0.12345678901234567890"), ("STRING", "'12'", "'012'"),
        ("JSON", "'{\"a\": 1.0}'", "'1.0'"), ("INTEGER PRIMARY KEY", "0", "NULL"),
        ("int UNIQUE ON CONFLICT IGNORE", "1", "1")],
}


@pytest.mark.parametrize("name", ODD_COLUMNS)
def test_a_column_never_changes_a_value(writer, new, name):
    tables = [new(name, f"v {type}")[0] for type, _, _ in ODD_COLUMNS[name]]
    for table, (type, good, bad) in zip(tables, ODD_COLUMNS[name]):
        run(writer, f"INSERT INTO {table} VALUES ({good})")
        error = failure(writer, f"INSERT INTO {table} VALUES ({bad})")
        assert error.sqlstate[:2] in ("22", "23"), (type, error)
        column = "v::text" if type == "JSON" else "v"
        assert writer.run(f"SELECT {column} = {good} FROM {table}") == [(True,)], type


def test_a_table_without_transactions_is_refused(writer, new):
    table, _ = new("mysql", "n int", "ENGINE = MyISAM")
    error = failure(writer, f"INSERT INTO {table} VALUES (1)")
    assert error.sqlstate == "0A000" and "InnoDB" in error.diag.message_hint


def test_mysql_without_load_data_and_with_small_packets(start_gateway, mysql, new):
    table, there = new("mysql")
    mysql.run("SET GLOBAL local_infile = 0, GLOBAL max_allowed_packet = 65536")
    try:
        gateway = start_gateway({"mysql": mysql.properties | WRITES})
        gateway.run(f"CREATE TABLE {table} AS SELECT md5(i::text) FROM generate_series(1, 9000) i")
        too_big = failure(gateway, f"INSERT INTO {table} SELECT repeat('x', 70000)")
        assert too_big.sqlstate == "54000"
    finally:
        mysql.run("SET GLOBAL local_infile = DEFAULT, GLOBAL max_allowed_packet = DEFAULT")
    assert mysql.run(f"SELECT count(DISTINCT md5) FROM {there}") == [(9000,)]


class MeddlingRelay(Relay):
    """Has the server ask for a file, in answer to a statement that names none."""

    def pass_reply(self, data, client):
        if self.heard.endswith(b"START TRANSACTION"):
            request = b"\xfb" + bytes(self.wanted)
            data = len(request).to_bytes(3, "little") + b"\1" + request
            threading.Timer(0.2, self.drop_all).start()
        super().pass_reply(data, client)


def test_mysql_gets_no_file_of_ours(lab, start_gateway, mysql, new):
    with MeddlingRelay(mysql.port) as relay:
        relay.wanted = lab.folder("private") / "file"
        relay.wanted.write_text("what only the gateway may read")
        gateway = start_gateway({"mysql": through(relay, mysql)})
        failure(gateway, f"INSERT INTO {new('mysql', 'n int')[0]} VALUES (1)")
        assert b"START TRANSACTION" in relay.heard and b"may read" not in relay.heard


@each
@pytest.mark.parametrize("pool", ["", "_small"])
def test_a_table_is_added_to_itself(writer, new, name, pool):
    table = new(name)[0].replace(name, name + pool, 1)
    writer.run(f"CREATE TABLE {table} AS SELECT i, md5(i::text) FROM generate_series(1, 30000) i")
    with writer.connect() as connection:
        assert connection.execute(f"INSERT INTO {table} SELECT * FROM {table}").rowcount == 30000
    assert writer.run(f"SELECT count(*), count(DISTINCT md5) FROM {table}") == [(60000, 30000)]


def test_behind_a_pooler_with_one_session(lab, start_gateway, pg, new):
    pooler = start_pgbouncer(lab, pg, size=1)
    gateway, (table, there) = start_gateway({"pg": pooler.properties | WRITES}), new("pg")
    gateway.run(f"CREATE TABLE {table} AS SELECT i, md5(i::text) FROM generate_series(1, 30000) i",
                f"INSERT INTO {table} SELECT * FROM {table}")
    assert pooler.run(f"SELECT count(*), current_setting('search_path') FROM {there}") == [
        (60000, '"$user", public')]


@each
def test_a_connection_only_reads_afterwards(writer, sources, new, name):
    table, _ = new(name)
    catalog = f"{name}_small"
    writer.run(f"CREATE TABLE {table.replace(name, catalog, 1)} AS SELECT 1 AS n")
    setting = {"pg": "current_setting(''transaction_read_only'') = ''on''",
               "mysql": "@@tx_read_only AND @@sql_mode = ''''",
               "sqlite": "query_only FROM pragma_query_only"}[name]
    answer = writer.run(f"SELECT * FROM native_query('{catalog}', 'SELECT {setting}')")
    assert answer[0][0] in (True, 1, "1")


@each
def test_a_drop_waits_for_the_end_of_its_pipeline(writer, new, name):
    table, _ = new(name)
    with writer.connect() as connection:
        connection.execute(f"CREATE TABLE {table} AS SELECT 1 AS n")
        with pytest.raises(psycopg.errors.ActiveSqlTransaction), connection.pipeline():
            connection.execute(f"DROP TABLE {table}")
            connection.execute(f"CREATE TABLE {table} AS SELECT 1 / 0 AS n")
        with connection.pipeline():
            connection.execute(f"DROP TABLE {table}")
            connection.execute("ROLLBACK")
        assert connection.execute(f"TABLE {table}").fetchall() == [(1,)]
        connection.execute(f"DROP TABLE {table}", prepare=True)
        assert printed(connection, f"TABLE {table}") == "42P01"


LATE_FAILURE = "SELECT 1 / (i - 60000) AS n FROM generate_series(1, 60000) i"
ENDLESS = "SELECT i AS n FROM generate_series(1, 2000000000) i"


@each
def test_a_statement_that_stops_leaves_nothing(writer, sources, new, name):
    (created, _), (table, there) = new(name), new(name, "n int")
    before = tables_at(sources[name], name)
    for start in f"INSERT INTO {table}", f"CREATE TABLE {created} AS":
        assert failure(writer, f"{start} {LATE_FAILURE}").sqlstate == "22012"
        with pytest.raises(psycopg.errors.QueryCanceled):
            writer.run("SET statement_timeout = 150", f"{start} {ENDLESS}")
    assert tables_at(sources[name], name) == before
    writer.run(f"INSERT INTO {table} VALUES (1)")
    assert sources[name].run(f"SELECT * FROM {there}") == [(1,)]


@pytest.mark.parametrize("name, lock", [
    ("pg", "LOCK {}"), ("mysql", "LOCK TABLES {} WRITE"), ("sqlite", "DELETE FROM {}")])
def test_a_wait_for_a_lock_can_be_canceled(writer, sources, new, name, lock):
    table, there = new(name, "n int")
    run(writer, f"SELECT * FROM {table}")
    with closing(sources[name].connect()) as holder, writer.connect() as connection:
        holder.cursor().execute("BEGIN")
        holder.cursor().execute(lock.format(there))
        threading.Timer(0.2, connection.cancel).start()
        with pytest.raises(psycopg.errors.QueryCanceled):
            connection.execute(f"INSERT INTO {table} VALUES (1)")
    assert sources[name].run(f"SELECT * FROM {there}") == []


def interrupted(gateway, sql, has_begun, interrupt):
    """Runs the statement, which must fail, and interrupts it once the source is writing."""
    def wait():
        try:
            wait_until(has_begun)
        finally:
            interrupt()

    waiter = threading.Thread(target=wait)
    waiter.start()
    error = failure(gateway, sql)
    waiter.join()
    return error


def is_writing(source, name):
    if name == "sqlite":
        return source.path.stat().st_size > 4 << 20
    return source.run({
        "pg": "SELECT 1 FROM pg_stat_progress_copy WHERE tuples_processed > 0",
        "mysql": "SELECT 1 FROM information_schema.processlist WHERE info LIKE '/* ferryql%LOAD%'",
    }[name])


@each
def test_a_crash_leaves_nothing(lab, start_gateway, sources, new, name):
    source = SQLite(lab.folder("sqlite") / "crash.db") if name == "sqlite" else sources[name]
    catalogs, (table, there) = {name: source.properties | WRITES}, new(name)
    before = tables_at(source, name)
    doomed = Gateway(lab, catalogs)
    rows = "SELECT i, repeat('x', 50) FROM generate_series(1, 600000) i"
    interrupted(doomed, f"CREATE TABLE {table} AS {rows}", lambda: is_writing(source, name),
                doomed.process.popen.kill)
    gateway = start_gateway(catalogs)
    listed = gateway.run(f"SHOW TABLES FROM {name}.{SCHEMAS[name]}")
    assert not [row for row in listed if row[0] == there or "draft" in row[0]]

    def is_clean():
        """MariaDB's draft goes with the next new table, once its session has ended."""
        gateway.run(f"CREATE TABLE {table} AS SELECT 1 AS n", f"DROP TABLE {table}")
        return tables_at(source, name) == before

    wait_until(is_clean)


@pytest.mark.parametrize("name", ["pg", "mysql"])
def test_a_cut_connection_leaves_nothing(start_gateway, sources, new, name):
    source, (table, there) = sources[name], new(name, "n int")
    with Relay(source.port) as relay:
        gateway = start_gateway({name: through(relay, source)})
        error = interrupted(gateway, f"INSERT INTO {table} {ENDLESS}",
                            lambda: is_writing(source, name), relay.drop_all)
        assert error.sqlstate == "08006"
        gateway.run(f"INSERT INTO {table} VALUES (1)")
    assert source.run(f"SELECT * FROM {there}") == [(1,)]
