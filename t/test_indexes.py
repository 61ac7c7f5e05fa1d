"""Indexes on files: they skip what they should, and never change an answer."""

import json
import os
import random
import shutil
import time

import psycopg
import pytest

from lib.arrow import run_arrow
from lib.gateway import Gateway, add_user, run_ferryql
from test_columnar_files import CONDITIONS, files

KINDS = ["minmax", "bloom", "bitmap"]
COLUMNS = "id even tiny spiky late flag single ratio price vast port code raw day moment instant"
MORE_CONDITIONS = [
    "flag", "NOT flag AND tiny = 5", "single = 12.5", "ratio = 'NaN'", "ratio > 1e9", "id = 7.0",
    "price = 1.10 OR even = 12", "price::text LIKE '%0'", "raw = ''", "upper(port) = 'KIEL'",
    "port IS NOT DISTINCT FROM NULL", "10 / tiny = 5 AND id < 0", "tiny <> 0 AND 10 / tiny = 5",
    "instant > '2033-01-01'", "port = 'kiel' AND day < '2019-05-01' AND NOT flag",
    "tiny IN (SELECT tiny FROM parquet_plain WHERE id < 3)",
]
FILES, ROWS = 12, 1500
# As the first release wrote it.
STORED_NAME = "fba08e0fdacc27711cd2f1ef20cc3380.json"
STORED_DEFINITION = """{"version": 1, "schema": "public", "name": "old", "table": "trips",
"column": "id", "kind": "bloom", "predicate": "part = 1", "automatic": false, "files": 4,
"bytes": 15444, "built": 852215000000000}"""


def figures(gateway, query):
    """What the scans of a statement counted."""
    def scans(node):
        yield node
        for child in node.get("Plans", []):
            yield from scans(child)
    plan = gateway.run(f"EXPLAIN (ANALYZE, FORMAT JSON) {query}")[0][0][0]["Plan"]
    return {name.replace(" Skipped", ""): count for node in scans(plan)
            for name, count in node.items() if "Skipped by Index" in name}


def write_trips(folder, number, first=None):
    """Keys are spread over all files, and each file has one port of its own."""
    rng = random.Random(number)
    keys = [(number if first is None else first) + 100 * i for i in range(ROWS)]
    rng.shuffle(keys)
    path = folder / f"trips/part={number % 3}/{number}.csv"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("id,seq,port\n" + "".join(
        f"{key},{number * ROWS + i},{f'port {number}' if i % 100 == 0 else 'oslo'}\n"
        for i, key in enumerate(keys)))
    return path


@pytest.fixture
def folder(lab):
    made = lab.folder("lake")
    for number in range(FILES):
        write_trips(made, number)
    return made


@pytest.fixture
def lake(start_gateway, folder):
    return start_gateway({"lake": files(folder)})


def summaries(gateway):
    return sorted(gateway.data.glob("catalogs/lake/indexes/*/*"))


LOOKUP = "SELECT seq / 1500 FROM lake.public.trips WHERE id = 70005"
CREATE = "CREATE INDEX by_id USING bloom ON lake.public.trips (id)"


@pytest.fixture(scope="module")
def typed(lab):
    made = lab.folder("typed")
    run_arrow("write", made)
    for kind in KINDS:
        (made / kind / "p=1").mkdir(parents=True)
        for name in "parquet_indexed.parquet", "orc_dictionary.orc":
            shutil.copy(made / name, made / kind / "p=1")
    shutil.copytree(made / "bloom", made / "bare")
    with Gateway(lab, {"lake": files(made)}) as gateway, gateway.connect("lake") as connection:
        for kind in KINDS:
            for column in COLUMNS.split():
                connection.execute(f"CREATE INDEX ON {kind} USING {kind} ({column})")
        yield connection


@pytest.mark.parametrize("kind", KINDS)
def test_answers_stay_the_same(typed, kind):
    for condition in CONDITIONS + MORE_CONDITIONS:
        query = f"SELECT id, code, port, stops FROM {{}} WHERE {condition} ORDER BY 1"
        try:
            expected = typed.execute(query.format("bare")).fetchall()
        except psycopg.errors.DivisionByZero:
            continue
        for _ in range(3):  # the third is from the cache of decoded columns
            assert typed.execute(query.format(kind)).fetchall() == expected, condition


@pytest.mark.parametrize("kind, column, condition, skipped", [
    ("bloom", "id", "id = 70005", {"Files by Index": 11}),
    ("bloom", "id", "id IN (5, 106, 99)", {"Files by Index": 10}),
    ("bloom", "id", "id IN (SELECT id FROM lake.public.trips WHERE seq = 0)",
     {"Files by Index": 11}),
    ("minmax", "seq", "seq BETWEEN 1400 AND 1600", {"Files by Index": 10}),
    ("minmax", "id", "id = 70005", {}),
    ("bitmap", "port", "port = 'port 3'", {"Files by Index": 11, "Rows by Index": 1485}),
    ("bitmap", "port", "port LIKE '% 3'", {"Row Groups by Index": 11, "Rows by Index": 1485}),
    ("bitmap", "port", "port IN (SELECT port FROM lake.public.trips WHERE seq = 0)",
     {"Files by Index": 11, "Rows by Index": 1485}),
])
def test_skips(lake, kind, column, condition, skipped):
    query = f"SELECT count(*), sum(seq) FROM lake.public.trips WHERE {condition}"
    expected = lake.run(query)
    lake.run(f"CREATE INDEX i ON lake.public.trips USING {kind} ({column})")
    assert lake.run(query) == expected
    assert figures(lake, query) == skipped


def test_a_bloom_index_serves_many_join_keys(lake):
    query = ("SELECT count(*) FROM lake.public.trips WHERE id IN "
             "(SELECT id FROM lake.public.trips WHERE seq < 500)")
    lake.run(CREATE)
    assert lake.run(query) == [(500,)]
    assert figures(lake, query)["Files by Index"] >= 6


def test_blocks_of_a_long_file(start_gateway, lab):
    made = lab.folder("long")
    (made / "t.csv").write_text("n,m\n" + "".join(f"{i},{i % 1000}\n" for i in range(500000)))
    gateway = start_gateway({"lake": files(made)})
    gateway.run("CREATE INDEX ON lake.public.t USING minmax (n)",
                "CREATE INDEX ON lake.public.t USING bitmap (m)")
    query = "SELECT n FROM lake.public.t WHERE m = 7 AND (n < 2000 OR n BETWEEN 70000 AND 71000)"
    for _ in range(3):
        assert gateway.run(query) == [(7,), (1007,), (70007,)]
    assert figures(gateway, query)["Row Groups by Index"] == 1


def test_files_that_come_change_and_go(lake, folder):
    lake.run(CREATE)
    assert "Files Skipped by Index: 11" in str(lake.run(f"EXPLAIN ANALYZE {LOOKUP}"))
    write_trips(folder, 20, first=5)
    changed = write_trips(folder, 7, first=5)
    os.utime(changed, (0, 0))
    (folder / "trips/part=2/5.csv").unlink()
    assert sorted(lake.run(LOOKUP)) == [(7,), (20,)]
    before = {path: path.stat().st_ino for path in summaries(lake)}
    lake.run("UPDATE INDEX by_id")
    after = {path: path.stat().st_ino for path in summaries(lake)}
    assert len(after) == FILES and len(after.items() & before.items()) == FILES - 2
    lake.run("REBUILD INDEX lake.public.by_id", "REINDEX INDEX lake__public.by_id")
    assert sorted(lake.run(LOOKUP)) == [(7,), (20,)]
    assert figures(lake, LOOKUP) == {"Files by Index": 10}
    lake.run("DROP INDEX by_id", "DROP INDEX IF EXISTS by_id")
    assert not figures(lake, LOOKUP) and not summaries(lake)


def test_a_predicate_chooses_partitions(lake, folder):
    lake.run(f"{CREATE} WHERE part IN (0, try_cast('1' AS int)) -- a remark")
    assert figures(lake, LOOKUP) == {"Files by Index": 8}
    write_trips(folder, 30)
    write_trips(folder, 32)
    lake.run("UPDATE INDEX by_id")
    (row,) = lake.run("SHOW INDEX by_id")
    assert row[:8] == ("by_id", "lake", "public", "trips", "id", "bloom",
                       "part IN (0, try_cast('1' AS int))", 9)
    assert row[8] == sum(path.stat().st_size for path in summaries(lake))
    for listing in "SHOW INDEX", "SHOW INDEXES FROM lake.public.TRIPS", "SHOW INDEX lake.by_id":
        assert lake.run(listing) == [row]
    assert not lake.run("SHOW INDEX ON other") and not lake.run('SHOW INDEX "it\'s"')


def test_clients_list_an_index_with_its_table(lake):
    listing = "SELECT indexdef FROM pg_indexes WHERE tablename = 'trips'"
    assert lake.run(listing) == []
    assert lake.run("BEGIN", CREATE, listing, "ROLLBACK", listing) == []
    assert lake.run(f"{CREATE} WHERE part = 1", listing) == [
        ("CREATE INDEX by_id ON lake__public.trips USING bloom (id) WHERE part = 1",)]
    assert lake.run("DROP INDEX by_id", listing) == []


def test_damage_costs_only_speed(start_gateway, lake, folder):
    lake.run("CREATE INDEX i USING bitmap ON lake.public.trips (port)")
    query = "SELECT count(*) FROM lake.public.trips WHERE port LIKE 'port%'"
    rng = random.Random(1)
    paths = summaries(lake)
    for path in paths[:8]:
        stored = bytearray(path.read_bytes())
        stored[rng.randrange(len(stored))] ^= 1 << rng.randrange(8)
        path.write_bytes(stored)
    paths[8].write_bytes(paths[8].read_bytes()[:-1])
    paths[9].write_bytes(b"")
    shutil.copy(paths[11], paths[10])
    assert lake.run(query) == [(180,)]
    assert figures(lake, query) == {"Rows by Index": 1485}
    lake.run("UPDATE INDEX i")
    again = start_gateway({"lake": files(folder)}, data=lake.data)
    assert figures(again, query) == {"Rows by Index": 1485 * FILES}
    next(lake.data.glob("catalogs/lake/indexes/*.json")).write_text("{")
    later = start_gateway({"lake": files(folder)}, data=lake.data)
    assert later.run(query) == [(180,)] and not later.run("SHOW INDEX")
    assert "is not used" in later.process.log()


def test_other_settings_read_other_values(start_gateway, lake, folder):
    lake.run("CREATE INDEX i USING bitmap ON lake.public.trips (port)")
    other = start_gateway({"lake": files(folder, **{"files.null-text": "oslo"})}, data=lake.data)
    assert other.run("SELECT count(*) FROM lake.public.trips WHERE port IS NULL") == [(17820,)]


def test_another_process_sees_it(lake):
    assert not figures(lake, LOOKUP)
    run_ferryql("query", "--etc", lake.etc, "--data", lake.data, CREATE, check=True)
    assert figures(lake, LOOKUP) == {"Files by Index": 11}


def test_a_stored_definition_opens(lake):
    lake.run(CREATE)
    (lake.data / "catalogs/lake/indexes" / STORED_NAME).write_text(STORED_DEFINITION)
    lake.run("DROP INDEX by_id", "UPDATE INDEX old")
    assert figures(lake, LOOKUP) == {"Files by Index": 4}
    (stored,) = lake.data.glob("catalogs/lake/indexes/*.json")
    assert json.loads(stored.read_text()).keys() == json.loads(STORED_DEFINITION).keys()


def test_rollback(lake):
    lake.run("BEGIN", CREATE, "ROLLBACK")
    assert not lake.run("SHOW INDEX") and not summaries(lake)
    lake.run(CREATE, "BEGIN", "SAVEPOINT s", "DROP INDEX by_id", "ROLLBACK TO s", "COMMIT")
    assert figures(lake, LOOKUP) == {"Files by Index": 11}


def test_mistakes(start_gateway, folder, sqlite):
    sqlite.run("CREATE TABLE IF NOT EXISTS unindexed (n INTEGER)")
    (folder / "bad.csv").write_text("n\n" + "1\n" * 2000 + "x\n")
    keys = files(folder, **{"files.sample-size": "1kB"})
    gateway = start_gateway({"lake": keys, "twin": keys, "small": sqlite})
    gateway.run(CREATE, CREATE.replace("INDEX", "INDEX IF NOT EXISTS"),
                CREATE.replace("lake", "twin"))
    on = "CREATE INDEX i ON lake.public.trips"
    for statement, sqlstate, words in [
            (CREATE, "42P07", "already exists"), (f"{on} USING gin (id)", "42704", "gin"),
            (f"{on} (ID, seq)", "0A000", "one plain column"), (f"{on} (nope)", "42703", "nope"),
            (f"{on} (part)", "42P17", "partition column"),
            (f"{on} (id) WHERE seq > 1", "42P17", "not a partition column"),
            (f"{on} (id) WHERE random() < part", "42P17", "volatile"),
            (f"{on} (id) WHERE part IN (SELECT 1)", "0A000", "subquery"),
            ("CREATE INDEX i USING bloom ON small.main.unindexed (n)", "25006", "read-only"),
            ("CREATE INDEX i USING bloom ON lake.public.bad (n)", "22P02", "line 2002"),
            ("CREATE INDEX i USING bloom ON", "42601", "syntax error"),
            ("DROP INDEX by_id", "42P09", "ambiguous"), ("UPDATE INDEX i", "42704", "not exist"),
            ("UPDATE index SET n = 1", "42P01", '"index" does not exist'),
            ("BEGIN READ ONLY; DROP INDEX lake.by_id", "25006", "read-only transaction")]:
        with pytest.raises(psycopg.Error, match=words) as caught:
            gateway.run(statement)
        assert caught.value.sqlstate == sqlstate, statement
    assert len(summaries(gateway)) == FILES


def test_rights(start_gateway, lab, folder):
    data = lab.folder("data")
    for user in ("ann", "--admin"), ("bob",), ("cat",), ("eve",):
        add_user(data, *user)
    gateway = start_gateway({"lake": files(folder)}, args=(), data=data)
    (gateway.etc / "access.sql").write_text(
        "GRANT SELECT ON lake TO bob, cat; GRANT CREATE ON lake TO bob, eve;"
        "GRANT SELECT (id) ON lake.public.trips TO eve;")
    time.sleep(1.1)

    def run(user, statement):
        with gateway.connect(user=user, password="x") as connection:
            try:
                cursor = connection.execute(statement)
            except psycopg.Error as error:
                return error.sqlstate
            return len(cursor.fetchall()) if cursor.description else None

    assert [run(user, CREATE) for user in ("cat", "eve", "bob")] == ["42501", "42501", None]
    assert run("eve", "SELECT id FROM lake.public.trips WHERE id = 5") == 1
    for listing in "SHOW INDEX", "TABLE system.advice.filters":
        assert [run(user, listing) for user in ("ann", "cat", "eve")] == [1, 1, 0]
    for change in "UPDATE INDEX by_id", "DROP INDEX by_id":
        assert [run(user, change) for user in ("cat", "eve", "bob")] == ["42501", "42704", None]


def test_advice(lake):
    for condition in ("id = 5", "id IN (6, 7)", "seq < 20", "port = 'port 1'", "part = 1"):
        lake.run(f"SELECT * FROM lake.public.trips WHERE {condition}")
    assert lake.run("SELECT scans, rows_tested, rows_passed FROM system.advice.filters "
                    "WHERE column_name = 'id'") == [(2, 2 * FILES * ROWS, 3)]
    advice = "SELECT column_name, kind, statement FROM system.advice.indexes ORDER BY 1"
    rows = lake.run(advice)
    assert [row[:2] for row in rows] == [("id", "bloom"), ("port", "bitmap"), ("seq", "minmax")]
    lake.run(rows[0][2], "SELECT count(*) FROM lake.public.trips WHERE port = 'oslo'")
    assert lake.run(advice) == rows[2:]


@pytest.mark.parametrize("room, covered", [("1MB", FILES), ("20kB", 5)])
def test_automatic_indexes(start_gateway, folder, room, covered):
    gateway = start_gateway({"lake": files(folder, **{"index.automatic-size": room})})

    def look_up_until(count):
        deadline = time.monotonic() + 60
        while gateway.run("SELECT files FROM system.metadata.indexes WHERE automatic") != [count]:
            assert gateway.run(LOOKUP) == [(5,)] and time.monotonic() < deadline
            time.sleep(0.05)

    look_up_until((covered,))
    if covered < FILES:
        assert sum(path.stat().st_size for path in summaries(gateway)) <= 20 * 1024
    else:
        write_trips(folder, 20)
        look_up_until((FILES + 1,))
        assert figures(gateway, LOOKUP) == {"Files by Index": FILES}
