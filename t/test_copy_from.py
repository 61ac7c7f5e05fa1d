"""COPY FROM STDIN, beside a real PostgreSQL."""

import random
import subprocess

import psycopg
import pytest

from lib import wire
from lib.gateway import Gateway
from lib.lab import HOST

TABLE = "CREATE TEMP TABLE t (id int NOT NULL, name varchar(6), price numeric(5,1))"


@pytest.fixture(scope="module")
def served(lab):
    with Gateway(lab, {"store": {"connector.name": "store"}}) as gateway:
        yield gateway


@pytest.fixture(scope="module")
def pair(served, postgres_server):
    with served.connect() as ours, postgres_server.plain.connect() as theirs:
        yield ours, theirs


def load(connection, options, *parts, table=TABLE):
    """The tag and the rows, or the error."""
    connection.execute(f"DISCARD TEMP; {table}")
    cursor = connection.cursor()
    try:
        with cursor.copy(f"COPY t FROM STDIN {options}") as copy:
            for part in parts:
                copy.write(part)
    except psycopg.Error as error:
        assert connection.execute("TABLE t").fetchall() == []
        return error
    return cursor.rowcount, sorted(connection.execute("TABLE t"), key=repr)


def assert_same(pair, *args, **options):
    got, expected = (load(connection, *args, **options) for connection in pair)
    assert getattr(got, "sqlstate", got) == getattr(expected, "sqlstate", expected), (got, args)


@pytest.mark.parametrize(("options", "data"), [
    ("", b""), ("", b"1\ta\t1.25\n2\t\\N\t\\N"), ("", b"1\t\\t\\x41\\101\\q\\\\\t1\r\n"),
    ("", b"1\ta\\\nb\t1\n\\.\n"), ("", b"1\ta\t1\r2\tb\t2\r"), ("", b"1\ta\t1\n2\tb\rc\t2\n"),
    ("", b"1\t\\377\t1\n"), ("", b"1\t\\0\t1\n"), ("", b"1\t\xff\t1\n"), ("", b"1\ta\x00\t1\n"),
    ("", b"1\ta\n"), ("", b"1\ta\t1\t\n"), ("", b"\\N\ta\t1\n"), ("", b"x\ta\t1\n"),
    ("", b"1\ttoo long\t1\n"), ("", b"1\tfits      \t1\n"), ("", b"1\ta\t99999\n"),
    ("(DELIMITER '|', NULL '', HEADER)", b"h\n1||\n"), ("(FREEZE false)", b"1\ta\t1\n"),
    ("CSV", b'1,,\n2,"",\n3,"a,""\n",1\n4,a"b,"c,"2"\n'), ("CSV", b'1,"open,1\n'),
    ("CSV", b"1,\\.,1\n\\.\n"), ("CSV HEADER", b"id,name,price\r\n1, a ,2\r\n"),
    ("(FORMAT csv, HEADER match)", b"id,name,price\n1,a,2\n"),
    ("(FORMAT csv, HEADER match)", b"id,nom,price\n1,a,2\n"),
    ("(FORMAT csv, QUOTE '''', ESCAPE '\\')", b"1,'a\\'\\\\\\b',1\n"),
    ("(FORMAT csv, FORCE_NULL (price), FORCE_NOT_NULL (name))", b'1,,""\n'),
    ("(FORMAT csv, FORCE_QUOTE (id))", b""), ("(QUOTE '*')", b""), ("(ENCODING 'nope')", b""),
    ("(FORMAT csv, ENCODING 'WIN1252')", b"1,\x80\xe9,1\n2,\xe9,"),
    ("(ENCODING 'SJIS')", b"1\t\x95\x5c\t1\n"),
    ("BINARY", b"nonsense"), ("BINARY", b"PGCOPY\n\xff\r\n\0" + bytes(8) + b"\0\1"),
    ("BINARY", b"PGCOPY\n\xff\r\n\0" + bytes(8) + b"\0\3\0\0\0\4\0"),
])
def test_as_postgresql(pair, options, data):
    assert_same(pair, options, *(data[i:i + 1] for i in range(len(data))))


@pytest.mark.parametrize("options", ["", "CSV", "BINARY", "(FORMAT csv, ESCAPE '\\')"])
def test_what_postgresql_writes_reads_back(pair, options):
    query = r"""SELECT n, translate(md5(n::text), '012345', E'\\",\n\r\té') || repeat('x', n % 90)
        || CASE n WHEN 3000 THEN repeat('"', 700000) ELSE '' END AS text, n / 7.0 AS part,
        nullif(n % 3, 0) * interval '1 day' AS span, ARRAY[n::text, NULL] AS list,
        timestamptz '2020-01-01' + n * interval '1 s' AS time FROM generate_series(1, 4000) n"""
    with pair[1].cursor().copy(f"COPY ({query}) TO STDOUT {options}") as copy:
        data = b"".join(copy)
    cuts = [0, *sorted(random.Random(1).sample(range(len(data)), 200)), len(data)]
    assert_same(pair, options, *(data[a:b] for a, b in zip(cuts, cuts[1:])),
                table=f"CREATE TEMP TABLE t AS {query} WITH NO DATA")


def test_a_spreadsheet_loads_through_psql(served, lab):
    path = lab.folder("sheet") / "sheet.csv"
    path.write_bytes(b'\xef\xbb\xbf"1",\xc3\xa9,1.5\r\n\r\n2,b,\r\n\r\n')
    done = subprocess.run(
        ["psql", "-XAt", "-h", HOST, "-p", str(served.port), "ferryql", "-c", TABLE,
         "-c", f"\\copy t FROM '{path}' CSV", "-c", "TABLE t", "-c", "\\dt", "-c", "\\d t"],
        capture_output=True, encoding="utf-8", env={"PGCLIENTENCODING": "UTF8", "PATH": "/usr/bin"})
    assert done.stdout.splitlines()[1:4] == ["COPY 2", "1|é|1.5", "2|b|"], done.stderr
    assert "pg_temp|t|table" in done.stdout and "price|numeric(5,1)" in done.stdout


@pytest.mark.parametrize(("options", "data", "words"), [
    ("CSV", b'1,"a\nb",1\n2,b,x\n', "line 3, column price"),
    ("CSV", b"1,a,1\n,b,1\n", "line 2, column id"),
    ("CSV", b"Nr,Name,Price\n", "add HEADER"),
    ("CSV HEADER", b"Report,,\nID,Name,Price\n", "delete any lines above"),
    ("CSV", b"1;a;1,5\n", "DELIMITER ';'"),
    ("CSV", b'1,a,"1,5"\n', "as in 1234.5"), ("CSV", b"1,a,$2\n", "as in 1234.5"),
    ("CSV", b"1\ta\t1\n", "tabs"),
    ("", b"1,a,1\n", "FORMAT csv"),
    ("CSV", b"1,\xe9,1\n", "WIN1252"),
    ("CSV", "1,a,1\n".encode("utf-16"), "UTF-16"),
])
def test_errors_name_the_cause(pair, options, data, words):
    assert words in str(load(pair[0], options, data))


def test_a_client_that_gives_up_leaves_nothing(served):
    served.run("CREATE TABLE store.public.t (n int)")
    sql = "COPY store.public.t FROM STDIN"
    rows = wire.message("d", b"1\n" * 400000)
    with wire.Wire(served.port, "ferryql") as client:
        client.exchange(wire.query(sql), until="G")
        assert "EZ" == wire.kinds(client.exchange(rows, wire.message("f", b"tired\0")))
        start = wire.parse(sql), wire.bind(), wire.execute(), wire.message("S")
        assert "12G" == wire.kinds(client.exchange(*start, until="G"))
        end = wire.message("c"), wire.message("S")
        assert "EZ" == wire.kinds(client.exchange(wire.message("d", b"x\n"), rows, rows, *end))
        client.exchange(*start, until="G")
        assert "CZ" == wire.kinds(client.exchange(wire.message("d", b"7\n"), *end))
        client.exchange(wire.query(sql), until="G")
        client.cancel()
        assert "EZ" == wire.kinds(client.exchange())
        client.exchange(wire.query(sql), until="G")
        client.send(rows)
    assert served.run("TABLE store.public.t") == [(7,)]
