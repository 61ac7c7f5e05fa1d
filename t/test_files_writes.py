"""CREATE TABLE and INSERT in a files catalog, and what Apache Arrow makes of the Parquet."""

import contextlib
import threading
import time

import psycopg
import pytest

from lib.arrow import run_arrow
from lib.gateway import Gateway
from test_columnar_files import check_rows, files

FORMATS = ["parquet", "csv"]
# Each has values that Parquet's own types hold, and then some that they do not.
VALUES = {
    "boolean": ["true", "false"],
    "smallint": ["-32768"],
    "integer": ["7", "2147483647"],
    "bigint": ["-9223372036854775808"],
    "real": ["1.1", "NaN", "-0"],
    "double precision": ["0.1", "1e300", "-Infinity", "-0"],
    "numeric": ["1.50", "1.234", "NaN", "-Infinity", "1e100", "-0.000"],
    "numeric(12,2)": ["-1.5", "NaN"],
    "text": ["", "007", "1,5", "NULL", "NA", " a ", 'say "a"', "a\r\nb", "\\.", "\\N", "=1+1", "é"],
    "varchar(5)": ["12", ""],
    "char(3)": ["a", ""],
    "bytea": ["\\x", "\\x00ff"],
    "date": ["2024-01-02", "infinity", "-infinity", "0044-03-15 BC"],
    "time": ["01:02:03.000004", "24:00"],
    "timetz": ["01:02+05:30"],
    "timestamp(3)": ["2024-01-02 03:04:05.678", "infinity", "294276-12-31"],
    "timestamptz": ["2024-01-02 03:04+09", "-infinity"],
    "interval": ["1 year 2 days 00:00:03", "-1 day +00:00:00.000001"],
    "uuid": ["a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11"],
    "json": ['{ "a" : 1.0 }', "null"],
    "jsonb": ['{"a": [1.0, null]}', "null"],
    "integer[]": ["{}", "{1,NULL}", "{{1},{2}}", "[0:0]={1}"],
    "text[]": ['{"",NULL,"a,b"}'],
}


@pytest.fixture(scope="module")
def lake(lab):
    folder = lab.folder("written")
    (folder / "s").mkdir()
    settings = {"allow-writes": "true", "files.decimal-separator": ",", "files.null-text": "NA"}
    with Gateway(lab, {"lake": files(folder, **settings)}) as gateway:
        with gateway.connect("lake") as connection:
            connection.folder = folder
            yield connection


def rows(connection, sql):
    return connection.execute(sql).fetchall()


def refusal(connection, sql):
    with pytest.raises(psycopg.Error) as caught:
        connection.execute(sql)
    return caught.value


def listing(folder):
    return sorted(str(path.relative_to(folder)) for path in folder.rglob("*"))


def put(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


@pytest.mark.parametrize("form", FORMATS)
@pytest.mark.parametrize("kind", VALUES)
def test_values_and_types_read_back(lake, form, kind):
    texts = [f"'{text}'" for text in VALUES[kind]] + ["NULL"]
    query = f"SELECT v::{kind} AS v FROM (VALUES ({'), ('.join(texts)})) t (v)"
    lake.execute("SET DateStyle = 'SQL, DMY'; SET extra_float_digits = -3")
    lake.execute(f"CREATE TABLE kept WITH (format = '{form}') AS {query} LIMIT 1")
    lake.execute(f"INSERT INTO kept {query} OFFSET 1")
    lake.execute("RESET ALL")
    stored, given = (lake.execute(sql).pgresult for sql in ("TABLE kept", query))
    lake.execute("DROP TABLE kept")
    assert (stored.ftype(0), stored.fmod(0)) == (given.ftype(0), given.fmod(0))
    found, wanted = (sorted(repr(result.get_value(row, 0)) for row in range(result.ntuples))
                     for result in (stored, given))
    assert found == wanted
    assert not listing(lake.folder / "public")


def test_arrow_reads_the_same_rows(lake):
    lake.execute("""CREATE TABLE s.wide AS SELECT n, n % 3 = 0 AS flag,
        (n % 99)::smallint AS small, n::bigint * n * 7919 % 1000003 - 9 AS scattered,
        (n * 2654435761 % 4294967296 - 2147483648)::int AS i, (n % 5)::real AS single,
        CASE WHEN n % 7 > 0 THEN n / 1000 END AS runs, n / 7::float8 AS ratio,
        (n / 100.0)::numeric(7,2) AS price, n * -1.25 AS open, (-n * 1e20)::numeric(30,1) AS vast,
        CASE WHEN n < 69000 THEN 1 ELSE 1e30 END AS late,
        nullif('port ' || n % 9, 'port 0') AS port,
        md5(n::text) AS hash, md5(n::text)::uuid AS id, md5(n::text)::bytea AS bytes,
        date '1999-01-01' + n % 900 AS day, time '00:00' + n * interval '1 second' AS clock,
        timestamp '1969-12-31' + n * interval '1.5 second' AS moment,
        timestamptz '2020-01-01' + n * interval '1 minute' AS instant, NULL::int AS nothing,
        CASE n % 4 WHEN 0 THEN '{}' WHEN 1 THEN ARRAY[n, NULL] WHEN 2 THEN ARRAY[1] END AS list
        FROM generate_series(1, 70000) n""")
    [table] = run_arrow("read", lake.folder / "s/wide").values()
    lake.execute("SET search_path = s")
    check_rows(lake, "wide", *table)
    lake.execute("RESET ALL")
    assert table[0] == 70000 and len(table[1]) == 22


def test_csv_is_plain(lake):
    lake.execute("""CREATE TABLE s.plain ("a;b" int, " c" text) WITH (format = 'CSV')""")
    lake.execute("""INSERT INTO s.plain (" c") VALUES (''), (NULL), ('x,y')""")
    assert [path.read_text() for path in sorted((lake.folder / "s/plain").glob("*.csv"))] == [
        '"a;b", c\n', '"a;b", c\n,""\n,\n,"x,y"\n']
    assert rows(lake, """SELECT count(*), count(" c"), count("a;b") FROM s.plain""") == [(3, 2, 0)]


def test_insert_follows_a_folder_of_csv(lake):
    text = "zip;price\n01234;1,50\n"
    put(lake.folder / "s/prices/mine.csv", text)
    lake.execute("INSERT INTO s.prices VALUES ('99', 1.234), (NULL, NULL)")
    assert rows(lake, "SELECT zip, price::text FROM s.prices ORDER BY zip") == [
        ("01234", "1.50"), ("99", "1.234"), (None, None)]
    mine, added = sorted((lake.folder / "s/prices").iterdir())
    assert (mine.read_text(), added.read_text()) == (text, "zip;price\n99;1.234\n;\n")
    assert "did not write" in str(refusal(lake, "DROP TABLE s.prices"))
    assert mine.exists() and added.exists()


def test_insert_into_one_partition(lake):
    put(lake.folder / "visits/city=Oslo/day=2024-01-01/a.csv", "n\n1\n")
    lake.execute("INSERT INTO visits VALUES (2, '../x=%41', NULL), (3, '../x=%41', NULL)")
    before = listing(lake.folder)
    assert "one INSERT for each" in str(refusal(
        lake, "INSERT INTO visits VALUES (4, 'a', NULL), (5, 'b', NULL)"))
    assert refusal(lake, "INSERT INTO visits VALUES (4, '', NULL)").sqlstate == "22023"
    assert listing(lake.folder) == before
    assert rows(lake, "SELECT n, city FROM visits WHERE day IS NULL ORDER BY n") == [
        (2, "../x=%41"), (3, "../x=%41")]


@pytest.mark.parametrize("sql, sqlstate", [
    ("CREATE TABLE s.single AS SELECT 1 AS a", "42P07"),
    ('CREATE TABLE s."single.csv" AS SELECT 1 AS a', "42P07"),
    ("INSERT INTO s.single VALUES (2)", "0A000"),
    ("DROP TABLE s.single", "0A000"),
    ("INSERT INTO s.events VALUES (2)", "0A000"),
    ("ALTER TABLE s.events ADD b int", "0A000"),
    ("DELETE FROM s.events", "0A000"),
    ('CREATE TABLE s."../out" (a int)', "42602"),
    ("CREATE TABLE s._hidden (a int)", "42602"),
    ('CREATE TABLE s."a=1" (a int)', "42602"),
    ('CREATE SCHEMA ".."', "42602"),
    ("CREATE TABLE nowhere.t (a int)", "3F000"),
    ("DROP SCHEMA s", "2BP01"),
    ("CREATE TABLE s.t (a int NOT NULL)", "0A000"),
    ("CREATE TABLE s.t (a int) WITH (format = 'orc')", "22023"),
    ("CREATE TABLE s.t (a int) WITH (colour = 'red')", "22023"),
    ("CREATE TABLE s.t AS SELECT 1 / (70000 - n) AS a FROM generate_series(1, 70000) n", "22012"),
])
def test_a_refusal_changes_nothing(lake, sql, sqlstate):
    put(lake.folder / "s/single.csv", "a\n1\n")
    put(lake.folder / "s/events/a.jsonl", '{"a": 1}\n')
    before = listing(lake.folder)
    assert refusal(lake, sql).sqlstate == sqlstate
    assert listing(lake.folder) == before


def test_schemas_are_folders(lake):
    lake.execute("CREATE SCHEMA fresh")
    lake.execute("CREATE TABLE fresh.t AS SELECT 1 AS a")
    assert (lake.folder / "fresh/t").is_dir()
    lake.execute("DROP TABLE fresh.t")
    lake.execute("DROP SCHEMA fresh")
    assert not (lake.folder / "fresh").exists()


def test_a_location_that_is_a_table_takes_no_others(lab, start_gateway):
    folder = lab.folder("visits")
    put(folder / "year=2024/a.csv", "n\n1\n")
    with start_gateway({"one": files(folder, **{"allow-writes": "true"})}).connect("one") as one:
        assert refusal(one, "CREATE TABLE t AS SELECT 1 AS n").sqlstate == "42809"
    assert listing(folder) == ["year=2024", "year=2024/a.csv"]


@pytest.mark.parametrize("form", FORMATS)
def test_a_killed_insert_leaves_no_rows(lab, form):
    folder = lab.folder("killed")
    catalogs = {"lake": files(folder, **{"allow-writes": "true"})}
    doomed = Gateway(lab, catalogs)
    doomed.run(f"CREATE TABLE lake.public.t WITH (format = '{form}') AS SELECT 'a' AS a")

    def insert():
        with contextlib.suppress(psycopg.OperationalError):
            doomed.run("INSERT INTO lake.public.t SELECT md5(n::text)"
                       " FROM generate_series(1, 1000000000) n")

    thread = threading.Thread(target=insert)
    thread.start()
    while thread.is_alive() and not any(p.stat().st_size for p in folder.glob("public/t/.*/*")):
        time.sleep(0.01)
    doomed.process.popen.kill()
    thread.join()
    assert list(folder.glob("public/t/.*/*"))
    with Gateway(lab, catalogs) as gateway:
        assert gateway.run("TABLE lake.public.t") == [("a",)]
        gateway.run("INSERT INTO lake.public.t VALUES ('b')")
    assert not list(folder.glob("public/t/.*"))
