"""Parquet and ORC, against what Apache Arrow writes and reads."""

import gzip
import json
import math
import os
import random
import shutil
from datetime import date, datetime
from decimal import Decimal
from pathlib import Path

import psycopg
import pytest

from lib.arrow import run_arrow
from lib.gateway import Gateway
from lib.lab import ROOT

CORPORA = Path(os.environ.get("FILE_CORPORA", ROOT.parent / "shared/corpora"))
FORMS = ["parquet_plain", "parquet_indexed", "parquet_overflowing", "parquet_second",
         "parquet_deltas", "parquet_bloom", "orc_plain", "orc_first", "orc_dictionary", "orc_bloom"]
CONDITIONS = [
    "id = 4321", "id BETWEEN 700 AND 720 OR id > 4990", "id % 97 = 3", "id % 3 > 0 AND flag",
    "late IS NULL AND id > 2400", "late < 5", "NOT (day >= '2019-04-20')", "day = '2020-01-01'",
    "port = 'Åland' AND tiny > 100", "port IS NULL AND spiky > 100", "port NOT IN ('', 'oslo')",
    "code = 'code number 03333'", "code LIKE 'code number 012%'", "ratio > 1240", "ratio < 3",
    "price > 9900", "vast < -9e27", "moment < '1907-01-01'", "spiky IN (7, 8) AND id < 900",
    "ratio BETWEEN 100 AND 101", "ratio = 'NaN'", "ratio IN (7.25, 'NaN')", "NOT (ratio < 1249)",
    "id % 2500 < 3", "id % 11 = 0 OR id % 400 < 9", "ratio = '-0'", "single IN (2, 12.5)",
    "moment IN (SELECT moment FROM parquet_plain WHERE id % 500 = 1)",
    "moment IN (SELECT moment FROM parquet_plain WHERE id < 9 AND moment > '1970-01-01')",
    "instant IN (SELECT instant FROM parquet_plain WHERE id % 500 = 1)",
    "ratio <> 0 AND single = 2", "stamp >= '2021-05-01 10:00'", "stamp = '2020-01-02'",
    "CASE WHEN id > 0 THEN 10 / id ELSE 0 END > 4", "id <> 0 AND 10 / id > 4",
    "even IN (SELECT even FROM parquet_plain WHERE id % 500 = 1)",
    "code IN (SELECT code FROM parquet_plain WHERE id % 500 = 1)",
]


def files(folder, **keys):
    return {"connector.name": "files", "files.location": folder, **keys}


def same(ours, theirs):
    if isinstance(theirs, float):
        return math.isclose(ours, theirs, rel_tol=1e-7)
    if isinstance(theirs, Decimal) and theirs.as_tuple().exponent == -6:
        return abs(ours - theirs) < Decimal("1e-6")  # Arrow cuts Hive 0.11's decimals there
    if theirs == {"tag": 0, "value": None}:  # Arrow has one NULL for a union and all its members
        return ours is None or ours["value"] is None
    if isinstance(theirs, list) and isinstance(ours, dict):  # and reads a map of keys as a list
        return ours == dict.fromkeys(map(str, theirs))
    if isinstance(theirs, list):
        return isinstance(ours, list) and len(ours) == len(theirs) and all(map(same, ours, theirs))
    if isinstance(theirs, dict):
        return (isinstance(ours, dict) and ours.keys() == theirs.keys()
                and all(same(ours[key], theirs[key]) for key in ours))
    return ours == theirs


def check_rows(connection, table, count, columns):
    assert connection.execute(f'SELECT count(*) FROM "{table}"').fetchone() == (count,)
    compared = len(next(iter(columns.values()), []))
    tails = [""] if compared == count else [f"LIMIT {compared // 2}",
                                            f"OFFSET {count - compared // 2}"]
    rows = [json.loads(row[0], parse_float=Decimal) for tail in tails for row in
            connection.execute(f'SELECT to_json(whole)::text FROM "{table}" whole {tail}')]
    for name, values in columns.items():
        wrong = [(row[name], value) for row, value in zip(rows, values, strict=True)
                 if row[name] != value and not same(row[name], value)]
        assert not wrong[:3], f"{table}.{name}"


@pytest.fixture(scope="module")
def written(lab):
    folder = lab.folder("columnar")
    return folder, run_arrow("write", folder)


@pytest.fixture(scope="module")
def lake(lab, written):
    catalogs = {"cached": files(written[0]),
                "uncached": files(written[0], **{"cache.decoded-size": 0})}
    with Gateway(lab, catalogs) as gateway:
        yield gateway


@pytest.mark.parametrize("form", FORMS)
def test_values(lake, written, form):
    with lake.connect("uncached") as connection:
        check_rows(connection, form, *written[1])


@pytest.fixture(scope="module")
def filtered(lake):
    """What the engine's own filter keeps of all rows, which test_values has checked."""
    with lake.connect("uncached") as connection:
        connection.execute("SET pushdown = off")
        return [digest(connection, FORMS[0], condition) for condition in CONDITIONS]


def digest(connection, table, condition):
    return connection.execute(f"SELECT count(*), md5(string_agg(t::text, '' ORDER BY id)) "
                              f"FROM {table} t WHERE {condition}").fetchone()


@pytest.mark.parametrize("catalog", ["uncached", "cached"])
@pytest.mark.parametrize("form", FORMS)
def test_filters(lake, filtered, catalog, form):
    with lake.connect(catalog) as connection:
        for condition, expected in zip(CONDITIONS, filtered):
            assert expected[0] and digest(connection, form, condition) == expected, condition


def bytes_read(lake, sql):
    def total(node):
        if isinstance(node, dict):
            return sum(value if "Bytes" in key else total(value) for key, value in node.items())
        return sum(map(total, node)) if isinstance(node, list) else 0
    return total(lake.run(f"EXPLAIN (ANALYZE, FORMAT JSON) {sql}", dbname="uncached")[0][0])


@pytest.mark.parametrize("form, condition", [
    ("parquet_indexed", "id < 0"), ("parquet_indexed", "code > 'd'"), ("orc_first", "id > 9999"),
    ("parquet_second", "ratio BETWEEN 5000 AND 6000"), ("orc_first", "ratio = 5000"),
    ("orc_first", "stamp > '2030-01-01'"),
    ("parquet_bloom", "even = 1001"), ("orc_bloom", "even = 1001"),
    ("parquet_bloom", "single = '2.01'"), ("parquet_bloom", "ratio = 7.3"),
    ("parquet_bloom", "moment = '2001-02-03'"), ("parquet_bloom", "instant = '2001-02-03'"),
    ("orc_bloom", "ratio IN (7.3, 507.3, 807.3, 1107.3)"), ("orc_bloom", "moment = '2001-02-03'"),
    ("orc_bloom", "instant = '2001-02-03'"),
    ("orc_bloom", "code = 'code number 00100 '"),
    ("parquet_bloom", "even IN (SELECT id * 2 + 1001 FROM parquet_plain WHERE id = 1)")])
def test_skipping(lake, form, condition):
    whole = f"SELECT max(raw::text), max(code), max(even), max(id) FROM {form}"
    assert bytes_read(lake, f"{whole} WHERE {condition}") < bytes_read(lake, whole) / 2


MEMBERS = ", ".join(
    f"s{outer}->>'{name}'" for outer in ("", "->'home'") for name in
    "city street zip ratio price flag raw at tags map home missing ZIP".split())
MEMBER_QUERIES = [
    f"SELECT id, {MEMBERS}, s->'map'->>'zip', s->'zip'->>'zip', s->>NULL FROM @ ORDER BY id",
    "SELECT id, lines->0->>'name', lines->2->>'name', lines->4500->>'price', lines->-1->>'price',"
    " lines->1->'parts'->>0, lines->1->'parts'->>1, lines->>1, lines->'0'->>'name', s->'tags'->>1,"
    " s->'zip'->>0, s->>0 FROM @ ORDER BY id",
    "SELECT id, lines->1->>'name' FROM @ WHERE id % 97 = 3 AND lines->0->>'price' > '3' ORDER BY 1",
    "SELECT id, s->>'street', s->'home'->>'zip' FROM @ WHERE id % 97 = 3 OR id > 6900 ORDER BY 1",
    "SELECT id, s FROM @ WHERE s->>'city' = 'Oslo' AND (s->'home'->>'zip')::int < -40 ORDER BY 1",
    "SELECT s->>'city', count(*), max(s->>'street') FROM @ WHERE s->>'flag' IS NULL GROUP BY 1"
    " ORDER BY 1",
    "SELECT s->>'zip', count(s), count(s->'zip') FROM @ GROUP BY 1 ORDER BY 1",
    "SELECT n, s->>'zip' FROM generate_series(-9, 30) n LEFT JOIN @ ON id = n ORDER BY 1",
    "SELECT a.id, b.s->>'city' FROM @ a JOIN @ b ON a.s->>'zip' = b.id::text WHERE a.id < 40"
    " ORDER BY 1",
    "SELECT s->>'zip' FROM (SELECT * FROM @ ORDER BY id DESC LIMIT 9) t ORDER BY id",
    "SELECT max(s->>'zip') FROM (SELECT s FROM @ UNION ALL SELECT s->'home' FROM @) t",
    "WITH t AS MATERIALIZED (TABLE @) SELECT max(s->>'zip'), (SELECT min(s->>'at') FROM t) FROM t",
    "SELECT rank() OVER (PARTITION BY s->>'city' ORDER BY id) FROM @ ORDER BY id LIMIT 40",
    "SELECT id, lines->0->>'name', lines->1->'parts'->>0 FROM @ WHERE id % 500 > 0 ORDER BY 1",
    "SELECT id, lines->0->>'price' FROM @ WHERE id IN (78, 4000, 6499, 6500, 6999) ORDER BY 1",
    "SELECT k, (SELECT max(s->>k) FROM @) FROM unnest(ARRAY['zip', 'city']) k ORDER BY 1",
    "SELECT id, s->>'zip', k FROM @, jsonb_object_keys(s) k WHERE id IN (1, 2) ORDER BY 1, 3",
    "SELECT count(*), max(s->>'zip') FROM (SELECT DISTINCT s FROM @) t",
    "SELECT s->>'city', s->>'flag', count(*) FROM @ GROUP BY CUBE (1, 2) ORDER BY 1, 2, 3",
    "SELECT x->>'zip', s->>'city' FROM generate_series(-9, 9) n LEFT JOIN"
    " (SELECT id, s, coalesce(s, '{\"zip\": 0}') x FROM @) t ON id = n ORDER BY n",
]


@pytest.fixture(scope="module")
def structs(lab):
    folder = lab.folder("structs")
    (folder / "public").mkdir()
    run_arrow("structs", folder / "public")
    catalogs = {"cached": files(folder), "uncached": files(folder, **{"cache.decoded-size": 0})}
    with Gateway(lab, catalogs) as gateway:
        yield gateway


@pytest.mark.parametrize("table", ["in_parquet", "in_orc", "mixed"])
def test_members_are_those_of_the_whole(structs, table):
    with structs.connect("uncached") as whole, structs.connect("cached") as picked:
        whole.execute("SET pushdown = off")
        for query in MEMBER_QUERIES:
            expected = whole.execute(query.replace("@", table)).fetchall()
            for _ in range(3):  # the second fills the cache
                assert picked.execute(query.replace("@", table)).fetchall() == expected, query
        by_key = f"SELECT max(s->>%s) FROM {table}"
        for key in ["zip", "city", None] * 3:
            assert (picked.execute(by_key, [key], prepare=True).fetchall()
                    == whole.execute(by_key, [key]).fetchall())


@pytest.mark.parametrize("table", ["in_parquet", "in_orc"])
@pytest.mark.parametrize("query", [
    "SELECT max(s->'home'->>'city') FROM @", "SELECT max(s->'tags'->>0) FROM @",
    "SELECT id FROM @ WHERE s->>'zip' = '7'",
    "SELECT s->>'zip' FROM @ JOIN generate_series(1, 7000) n ON id = n ORDER BY n"])
def test_only_the_members_are_read(structs, table, query):
    assert (bytes_read(structs, query.replace("@", table))
            < bytes_read(structs, f"SELECT max(s::text) FROM {table}") / 4)


def test_cursors_share_a_large_row_group(lab, start_gateway):
    folder = lab.folder("one_group")
    (folder / "public").mkdir()
    run_arrow("one_group", folder / "public")
    gateway = start_gateway({"lake": files(folder)})
    with gateway.connect("lake") as connection:
        rows = connection.execute("SELECT id, left(noise, 6), rare FROM one").fetchall()
        assert [row[0] for row in rows] == list(range(150_000))
        for condition, keeps in [("true", lambda i: True), ("id % 100 > 0", lambda i: i % 100),
                                 ("id > 140000", lambda i: i > 140000)] * 3:
            ids, noise, rare = zip(*(row for row in rows if keeps(row[0])))
            assert connection.execute(
                "SELECT count(*), sum(id), max(left(noise, 6)), sum(id) FILTER (WHERE rare < 0.5),"
                f" sum(id * (s->>'few')::int) FROM one WHERE {condition}").fetchone() == (
                    len(ids), sum(ids), max(noise),
                    sum(i for i, value in zip(ids, rare) if value is not None and value < 0.5),
                    sum(i * (i % 7) for i in ids))


def test_damaged_files(lab, written, start_gateway):
    folder = lab.folder("damaged")
    rng = random.Random(1)
    failures = 0
    with start_gateway({"lake": files(folder)}).connect("lake") as connection:
        for round, source in enumerate(sorted(written[0].iterdir()) * 3):
            data = bytearray(source.read_bytes())
            reach = rng.choice([len(data), 3000])
            for _ in range(rng.choice([1, 5, 50])):
                data[-rng.randrange(reach) - 1] = rng.randrange(256)
            path = folder / f"t{round}{source.suffix}"
            path.write_bytes(data[:-9] if round < len(FORMS) else data)
            try:
                connection.execute(f"SELECT count(t) FROM t{round} t")
                assert round >= len(FORMS)
            except psycopg.Error as error:
                assert path.name in str(error)
                failures += 1
            path.unlink()
    assert failures > len(FORMS)


def test_partitions_and_changes(lab, written, start_gateway):
    folder = lab.folder("partitioned")
    parts = {"year=2023/port=A%2FB": "parquet_plain.parquet", "year=2024/port=x y": "orc_first.orc",
             "year=2024/port=__HIVE_DEFAULT_PARTITION__": "parquet_second.parquet"}
    for part, source in parts.items():
        (folder / "trips" / part).mkdir(parents=True)
        shutil.copy(written[0] / source, folder / "trips" / part / "000000_0")
    (folder / "trips/_SUCCESS").write_text("not data")
    gateway = start_gateway({"lake": files(folder)})
    totals = "SELECT year, port, count(id) FROM lake.public.trips GROUP BY 1, 2 ORDER BY 1, 2"
    for _ in range(3):
        assert gateway.run(totals) == [(2023, "A/B", 5000), (2024, "x y", 5000), (2024, None, 5000)]
    (folder / "trips/year=2023/port=A%2FB/000000_0").write_text("id,note\n1,replaced\n")
    assert gateway.run(totals)[0] == (2023, "A/B", 1)
    assert gateway.run("SELECT count(*), max(note) FROM lake.public.trips") == [(10001, "replaced")]


def test_files_of_different_ages(lab, start_gateway):
    """Unmarked strings, a column with no type, and names that differ only in case."""
    folder = lab.folder("ages")
    (folder / "public/t").mkdir(parents=True)
    run_arrow("ages", folder / "public/t")
    rows = start_gateway({"lake": files(folder)}).run(
        'SELECT n, name, day, tag, "Tag" FROM lake.public.t ORDER BY 1')
    assert rows == [(1, "old", None, "small", None), (2, "new", date(2024, 1, 2), "both", "big"),
                    (3, None, None, None, "only big")]


def check_corpus(start_gateway, kind, exceptions):
    folder = CORPORA / kind
    with start_gateway({"corpus": files(folder)}).connect("corpus") as connection:
        tables = run_arrow("read", folder)
        assert {name for name, table in tables.items() if isinstance(table, str)} <= set(exceptions)
        for name, table in tables.items():
            if name in exceptions:
                assert connection.execute(exceptions[name][0]).fetchall() == exceptions[name][1]
            else:
                check_rows(connection, name, *table)


# These are defined only where the corpus is, since a skipped test fails in CI.
if (CORPORA / "parquet").is_dir():
    @pytest.mark.slow
    def test_parquet_corpus(start_gateway):
        # Arrow overflows on this file's last value.
        check_corpus(start_gateway, "parquet", {"int96_from_spark": (
            "SELECT min(a)::text, max(a)::text, count(a) FROM int96_from_spark",
            [("2024-01-01 01:00:00", "290000-12-30 23:00:00", 5)])})

if (CORPORA / "orc").is_dir():
    @pytest.mark.slow
    def test_orc_corpus(start_gateway):
        # Arrow reads no file that is not a struct at the top.
        name = "TestOrcFile.testTimestamp"
        with gzip.open(CORPORA / f"orc/expected/{name}.jsn.gz") as lines:
            rows = [(datetime.fromisoformat(json.loads(line)),) for line in lines]
        check_corpus(start_gateway, "orc", {name: (f'SELECT * FROM "{name}"', rows)})
