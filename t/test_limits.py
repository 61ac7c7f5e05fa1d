"""Input past each limit of docs/limits.md is refused in under a second of the server's time."""

import os
import struct
from contextlib import contextmanager
from pathlib import Path

import psycopg
import pytest

from lib.arrow import run_arrow
from lib.gateway import is_sanitized, run_ferryql, write_etc
from lib.wire import SYNC, Wire, bind, error_of, kinds, message, parse, query


def listed(form, count, separator=", "):
    return separator.join(form.format(n) for n in range(count))


def nested(opening, core, closing, depth):
    return opening * depth + core + closing * depth


# Each gives a statement, its SQLSTATE, and words of its message.
PAST = {
    "statement": lambda: ("SELECT 1" + " " * (16 << 20), "54000", "16 MiB"),
    "depth": lambda: ("SELECT 1" + "+1" * 10_001, "54001", "10000"),
    "parentheses": lambda: ("SELECT " + nested("(", "1", ")", 1_000_000), "54001", "10000"),
    "parts": lambda: (f"SELECT concat(ARRAY[{listed('sum({})', 20_001)}])", "54001", "20000"),
    "keys": lambda: (f"SELECT 1 FROM (SELECT 1 a) t ORDER BY {listed('a + {}', 20_001)}",
                     "54001", "20000"),
    "sort keys": lambda: (f"SELECT rank() OVER (ORDER BY {listed('{} + 1', 1665)})",
                          "54011", "1664"),
    "queries": lambda: (f"WITH {listed('w{} AS (SELECT)', 20_001)} SELECT", "54001", "20000"),
    "joined": lambda: (f"SELECT 1 FROM {listed('(SELECT 1) t{}', 1001)}", "54001", "1000"),
    "repeats": lambda: ("SELECT " + nested("(", "true", " BETWEEN false AND true)", 40),
                        "54001", "too complex"),
    "windows": lambda: (f"SELECT 1 WINDOW {listed('w{} AS ()', 201)}", "54001", "200"),
    "columns": lambda: (f"SELECT {listed('{}', 1665)}", "54011", "1664"),
    "fields": lambda: (f"SELECT ROW({listed('{}', 1665)})", "54011", "1664"),
    "sets": lambda: (f"SELECT 1 FROM (SELECT 1 a) t GROUP BY {listed('CUBE (a)', 13)}",
                     "54001", "4096"),
    "cube": lambda: (f"SELECT 1 FROM (SELECT 1 a) t GROUP BY CUBE ({listed('a', 13)})",
                     "54011", "12"),
    "arguments": lambda: (f"SELECT concat({listed('{}', 101)})", "54023", "100"),
    "parameters": lambda: ("SELECT $65536", "42P02", "65536"),
    "text": lambda: ("SELECT repeat('ab', 600000000)", "54000", "too large"),
    "numeric": lambda: ("SELECT 1e131072", "22003", "overflows"),
    "fraction": lambda: ("SELECT 1e-16384", "22003", "overflows"),
    "dimensions": lambda: (f"SELECT '{nested('{', '1', '}', 7)}'::int[]", "54000", "6"),
    "elements": lambda: ("SELECT array_fill(1, ARRAY[134217728])", "54000", "134217727"),
    "records": lambda: ("SELECT " + nested("ROW(", "1", ")", 102), "54001", "100"),
    "json": lambda: (f"SELECT '{nested('[', '', ']', 1_000_000)}'::jsonb", "54001", "1000"),
    "path depth": lambda: (f"SELECT '{nested('(', '$', ')', 201)}'::jsonpath", "54001", "complex"),
    "path steps": lambda: (f"SELECT '${'.a' * 4001}'::jsonpath", "54001", "complex"),
    "path length": lambda: (f"SELECT '${' ' * (1 << 20)}'::jsonpath", "54001", "complex"),
    "backtracking": lambda: ("SELECT (repeat('a', 5000) || 'b') ~ '^(a+)+$'", "54000", "limit"),
    "back reference": lambda: (r"SELECT (repeat('a', 40) || 'b') ~ '^(a+)+\1$'", "54000", "limit"),
    "pattern": lambda: (f"SELECT 'a' ~ '{nested('(', 'a', ')', 101)}'", "2201B", "complex"),
    "bound": lambda: ("SELECT 'a' ~ 'a{256}'", "2201B", "count"),
    "format": lambda: ("SELECT to_char(1, repeat('9', 10001))", "54000", "10000"),
    "setting": lambda: (f"SET my.note = '{'x' * 65_536}'", "54000", "65536"),
    "settings": lambda: (listed("SET my.n{} = 1", 1001, ";"), "54000", "1000"),
    "savepoints": lambda: ("BEGIN;" + "SAVEPOINT s;" * 100_001, "54000", "100000"),
}


def cpu_seconds(gateway):
    fields = Path(f"/proc/{gateway.process.pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


@contextmanager
def quickly(gateway, seconds=1):
    before = cpu_seconds(gateway)
    yield
    assert cpu_seconds(gateway) - before < seconds or is_sanitized(gateway)


@pytest.mark.parametrize("name", PAST)
def test_a_statement_past_a_limit(gateway, name):
    sql, sqlstate, words = PAST[name]()
    with Wire(gateway.port, "ferryql") as wire, quickly(gateway):
        error = error_of(wire.exchange(query(sql)))
        assert error["C"] == sqlstate and words in error["M"], error
        assert kinds(wire.exchange(query("ROLLBACK; SELECT 1")))[-4:] == "TDCZ"


def test_a_row_past_the_limit(gateway):
    with pytest.raises(psycopg.errors.ProgramLimitExceeded, match="512"):
        gateway.run(f"SELECT {listed('t', 600)} FROM repeat('a', 1000000) t")


def test_aggregates_just_within_the_limit(gateway):
    sql = f"SELECT (ARRAY[{listed('max(a + {})', 19_000)}])[19000] FROM generate_series(1, 3) a"
    with quickly(gateway, seconds=5):
        assert gateway.run(sql) == [(19_002,)]


@pytest.mark.parametrize("sql", [
    "SELECT repeat('a', 300000) || 'bc' ~ 'a*a*[cd]'",
    "SELECT regexp_replace(repeat('ab', 900000), '(a|b)*[cd]', '')",
    "SELECT repeat('a', 300000) LIKE '%' || repeat('a_', 20000) || 'b%'",
    "SELECT jsonb_agg(ARRAY[i]) @> jsonb_agg(ARRAY[30001 - i]) FROM generate_series(1, 30000) i"])
def test_a_slow_pattern_can_be_stopped(gateway, sql):
    with quickly(gateway), pytest.raises(psycopg.errors.QueryCanceled):
        gateway.run("SET statement_timeout = 100", sql)


def test_a_pattern_may_take_a_step_for_each_byte_of_a_long_text(gateway):
    assert gateway.run("SELECT repeat('a', 5000000) || 'xy' ~ '^.*?[xz]y'") == [(True,)]


@pytest.mark.parametrize(("name", "password", "words"), [
    ("n" * 64, "correct horse", "63"), ("ann", "p" * 1025, "1024")], ids=["name", "password"])
def test_a_user_past_a_limit(lab, name, password, words):
    etc = write_etc(lab.folder("etc"), {})
    done = run_ferryql("user", "add", name, "--etc", etc, input=password + "\n")
    assert done.returncode and words in done.stderr


def test_messages_past_a_limit_are_refused_from_their_header(gateway):
    with Wire(gateway.port, "ferryql") as wire, quickly(gateway):
        huge = bind([b"x" * (64 << 20)])
        assert "64 MiB" in error_of(wire.exchange(parse("SELECT $1"), huge[:5], until="E"))["M"]
        assert kinds(wire.exchange(huge[5:], SYNC)) == "Z"
    with Wire(gateway.port) as wire:
        login = message("", struct.pack("!I", 196608) + bytes(10_000))
        assert error_of(wire.exchange(login[:4]))["C"] == "08P01"


def test_connections_past_the_limit(start_gateway):
    gateway = start_gateway({}, {"max-connections": 1})
    with gateway.connect(), pytest.raises(psycopg.OperationalError, match="too many clients"):
        gateway.connect()


def test_columns_nested_past_the_limit(lab, start_gateway):
    run_arrow("deep", folder := lab.folder("files"))
    gateway = start_gateway({"lake": {"connector.name": "files", "files.location": folder}})
    for form in "parquet", "orc":
        with quickly(gateway), pytest.raises(psycopg.Error, match="more than 100 deep"):
            gateway.run(f"TABLE lake.public.deep_{form}")


def test_a_settings_file_past_the_limit(lab):
    etc = write_etc(lab.folder("etc"), {}, {"# " + "x" * (1 << 20): ""})
    assert "larger than 1 MB" in run_ferryql("check", "--etc", etc).stderr


@pytest.mark.parametrize(("path", "contents", "words"), [
    ("t.csv", lambda: "a,b\n" + "1,x\n" * 100 + "2," + "x" * (66 << 20), "row"),
    ("t.csv", lambda: f"{listed('c{}', 10_001, ',')}\n{listed('{}', 10_001, ',')}\n", "10000"),
    ("t.jsonl", lambda: "{" + listed('"k{}": 1', 10_001) + "}\n", "10000"),
    ("t/" + "a=1/" * 33 + "x.csv", lambda: "n\n1\n", "32 deep"),
], ids=["row", "columns", "keys", "folders"])
def test_a_file_past_a_limit(lab, start_gateway, path, contents, words):
    file = lab.folder("files") / "s" / path
    file.parent.mkdir(parents=True)
    file.write_text(contents())
    location = file.parents[path.count("/") + 1]
    gateway = start_gateway({"lake": {"connector.name": "files", "files.location": location}})
    with quickly(gateway), pytest.raises(psycopg.Error, match=words):
        gateway.run("SELECT count(*) FROM lake.s.t")
    file.unlink()
