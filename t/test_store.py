"""The store connector: its statements, its files, and what readers see meanwhile."""

import random
import re
import shutil
import sqlite3
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from lib.answers import ask, difference
from lib.arrow import run_arrow
from lib.gateway import Gateway, run_ferryql
from lib.lab import ROOT, wait_until

SAMPLE = ROOT / "t/stored/store-1"


class Store(Gateway):
    """A gateway whose catalog `s` is a store."""

    def __init__(self, lab, location=None, **options):
        self.location = location or lab.folder("store") / "s"
        super().__init__(
            lab, {"s": {"connector.name": "store", "store.location": self.location}}, **options)

    def connect(self, dbname="s", **options):
        return super().connect(dbname, **options)

    def run(self, *statements, dbname="s"):
        return super().run(*statements, dbname=dbname)

    def value(self, query):
        return self.run(query)[0][0]

    def files(self, table, pattern="*"):
        return sorted(path.name for path in (self.location / "public" / table).glob(pattern))

    def skipped(self, query):
        plan = "\n".join(row[0] for row in self.run(f"EXPLAIN ANALYZE {query}"))
        return dict(re.findall(r"(\w[\w ]* Skipped by \w+)\W+(\d+)", plan))

    def kill(self):
        self.process.popen.kill()
        self.process.popen.wait()


@pytest.fixture(scope="module")
def store(lab):
    with Store(lab) as store:
        yield store


def numbers(count, first=1):
    return f"generate_series({first}, {first + count - 1}) i"


def sqlstate(connection, sql):
    return ask(connection, sql).sqlstate


class Model:
    """Makes random statements on one table, whose columns come and go."""

    NAMES = "abcdef"
    VALUES = {"int": "(i * 7919) % 50", "text": "nullif('v' || i % 13, 'v0')",
              "numeric": "i / 8.0", "date": "date '2020-01-01' + i % 40",
              "int[]": "ARRAY[i % 3, NULL]"}

    def __init__(self, seed, table):
        self.random, self.table, self.next = random.Random(seed), table, 0

    def insert(self, columns):
        count = self.random.choice([0, 1, 1, 1, 1, 5, 40, 3000])
        self.next += count
        chosen = [name for name in columns if self.random.random() < 0.9]
        values = "".join(f", {self.VALUES[columns[name]]}" for name in chosen)
        return (f"INSERT INTO {self.table} ({', '.join(['id', *chosen])}) "
                f"SELECT i{values} FROM {numbers(count, self.next - count)}")

    def condition(self, columns):
        name = self.random.choice([*columns, "id"])
        i = self.random.randrange(self.next + 1)
        if name == "id":
            return self.random.choice([f"id % 5 = {i % 5}", f"id BETWEEN {i} AND {i + 4000}"])
        value = re.sub(r"\bi\b", str(i), self.VALUES[columns[name]])
        return f"{name} {self.random.choice([f'= {value}', f'< {value}', 'IS NULL'])}"

    def statement(self, columns):
        one, other = self.random.choices(self.NAMES, k=2)
        alter = f"ALTER TABLE {self.table}"
        return self.random.choice([
            *[self.insert(columns)] * 10,
            *[f"DELETE FROM {self.table} WHERE {self.condition(columns)}"] * 4,
            *[f"{alter} ADD COLUMN {one} {self.random.choice(list(self.VALUES))}"] * 3,
            f"{alter} DROP COLUMN {one}", f"{alter} RENAME COLUMN {one} TO {other}",
            f"TRUNCATE {self.table}", f"INSERT INTO {self.table} (id) VALUES (NULL)",
            "BEGIN", "BEGIN ISOLATION LEVEL REPEATABLE READ", "COMMIT", "COMMIT", "ROLLBACK",
            "SAVEPOINT p", "ROLLBACK TO p"])


@pytest.mark.parametrize("seed,kind,options", [
    (1, "", ""), (2, "", "WITH (sort_key = 'a, id', indexes = 'a, b')"), (3, "TEMP", "")])
def test_random_statements_agree_with_postgresql(store, reference, seed, kind, options):
    model = Model(seed, f"model_{seed}")
    types = {23: "int", 25: "text", 1700: "numeric", 1082: "date", 1007: "int[]"}
    with store.connect() as ours, reference.connect() as theirs:
        def both(sql):
            expected = ask(theirs, sql)
            assert not difference(expected, ask(ours, sql), ordered=False), sql
            return expected

        create = f"CREATE {kind} TABLE {model.table} (id int NOT NULL, a int, b text)"
        theirs.execute(create)
        ours.execute(f"{create} {options}")
        for _ in range(100):
            shape = both(f"SELECT * FROM {model.table} WHERE id % 97 = 0")
            if shape.sqlstate:
                both("ROLLBACK TO p").sqlstate and both("ROLLBACK")
                continue
            columns = dict(zip(shape.names[1:], map(types.get, shape.types[1:])))
            both(f"SELECT count(*), sum(id) FROM {model.table} WHERE {model.condition(columns)}")
            both(model.statement(columns))
        both("COMMIT")
        both(f"SELECT * FROM {model.table}")
        both(f"DROP TABLE {model.table}")


def test_a_store_is_made_by_its_first_write(start_gateway):
    gateway = start_gateway({"kept": {"connector.name": "store"}})
    location = gateway.data / "catalogs/kept/store"
    assert gateway.run("SELECT count(*) FROM information_schema.tables "
                       "WHERE table_schema = 'public'", dbname="kept") == [(0,)]
    assert not location.exists()
    gateway.run("CREATE TABLE kept.public.t AS SELECT 1 AS a")
    assert [path.suffix for path in (location / "public/t").iterdir()] == [".parquet"]
    with (gateway.etc / "catalog/kept.properties").open("a") as file:
        file.write("cache.decoded-size=0\n")
    with gateway.connect("kept") as old:
        old.execute("BEGIN")
        old.execute("INSERT INTO t VALUES (2)")
        assert not run_ferryql("reload", "--data", gateway.data).returncode
        gateway.run("INSERT INTO kept.public.t VALUES (3)")
        old.execute("COMMIT")
    assert gateway.run("SELECT sum(a) FROM kept.public.t") == [(6,)]


@pytest.mark.parametrize("sql,state", [
    ("CREATE TABLE bad (a int) WITH (sort_key = 'b')", "42703"),
    ("CREATE TABLE bad (a int) WITH (sort_key = 'a desc')", "22023"),
    ("CREATE TABLE bad (a json) WITH (sort_key = 'a')", "42883"),
    ("CREATE TABLE bad (a jsonb) WITH (indexes = 'a')", "0A000"),
    ("CREATE TABLE bad (_row_id int)", "42701"),
    ("CREATE TABLE bad AS SELECT ROW(1, 2) AS a", "42P16"),
    ("CREATE TABLE bad (a int); ALTER TABLE bad DROP COLUMN a", "0A000"),
    ("CREATE TABLE bad AS SELECT 1 AS a; ALTER TABLE bad ADD b int NOT NULL", "23502"),
    ("CREATE SCHEMA x; CREATE SCHEMA x", "42P06"),
    ("CREATE SCHEMA x; CREATE TABLE x.t (a int); DROP SCHEMA x", "2BP01"),
    ("CREATE TABLE bad (a int); CREATE INDEX ON bad (a) WHERE a > 0", "0A000"),
])
def test_bad_definitions_leave_nothing(store, sql, state):
    with store.connect() as connection:
        assert sqlstate(connection, sql) == state
        assert sqlstate(connection, "SELECT * FROM bad") == "42P01"
    wait_until(lambda: not (store.location / "public/bad").exists())


def test_any_name_stays_inside_the_store(store):
    names = ["../../up", "_hidden", "Ünï", "ünï", "store.db", "a b", "A_B"]
    store.run('CREATE SCHEMA ".."',
              *(f'CREATE TABLE ".."."{name}" AS SELECT {i} AS a' for i, name in enumerate(names)))
    assert [store.value(f'SELECT a FROM ".."."{name}"') for name in names] == [*range(len(names))]
    paths = store.run("SELECT path FROM system.metadata.segments WHERE schema_name = '..'")
    folders = {re.fullmatch(rf"{store.location}/(t__/[a-z][\w-]*)/\d+\.parquet", path)[1]
               for path, in paths}
    assert len(folders) == len(names)
    store.run(*(f'DROP TABLE ".."."{name}"' for name in names), 'DROP SCHEMA ".."')
    wait_until(lambda: not (store.location / "t__").exists())


def test_a_sort_key_and_indexes_skip_rows(store):
    store.run("CREATE TABLE wide WITH (sort_key = 'k', indexes = 'port') AS SELECT "
              f"i * 7919 % 200000 AS k, i, 'p' || i % 100 AS port FROM {numbers(200000)}")
    assert store.skipped("SELECT i FROM wide WHERE k = 5") == {
        "Row Groups Skipped by Statistics": "3"}
    store.run("CREATE INDEX by_i ON wide USING bloom (i)",
              "ALTER TABLE wide RENAME port TO harbour", "ALTER TABLE wide RENAME k TO \"K\"",
              f"INSERT INTO wide SELECT i, -i, 'p' || i % 100 FROM {numbers(10000)}")
    query = "SELECT sum(i) FROM wide WHERE harbour = 'p7'"
    assert store.skipped(query)["Rows Skipped by Index"] == "207900"
    assert store.value(query) == sum(range(7, 200001, 100)) - sum(range(7, 10001, 100))
    assert store.run("SELECT column_name, kind, files FROM system.metadata.indexes "
                     "WHERE table_name = 'wide' ORDER BY 1") == [
        ("harbour", "bitmap", 2), ("i", "bloom", 2)]
    assert store.run("SELECT split_part(indexdef, ' USING ', 2) FROM pg_indexes "
                     "WHERE tablename = 'wide' ORDER BY 1") == [
        ("bitmap (harbour)",), ("bloom (i)",)]
    store.run("BEGIN", "DROP INDEX by_i", "ROLLBACK", "ALTER TABLE wide DROP harbour",
              "ALTER TABLE wide ADD harbour text")
    assert store.value("SELECT count(*) FROM wide WHERE harbour IS NULL") == 210000
    store.run("DROP INDEX by_i")
    wait_until(lambda: not store.files("wide", "_*"))


def test_the_planner_knows_a_sorted_column(store):
    store.run("CREATE TABLE days WITH (sort_key = 'day') AS SELECT date '2020-01-01' + i % 1000 "
              f"AS day FROM {numbers(150000)}")
    plan = store.value("EXPLAIN (FORMAT JSON) SELECT * FROM days WHERE day = '2021-06-01'")
    assert 100 <= plan[0]["Plan"]["Plan Rows"] <= 200


def test_sorting_keeps_to_the_memory_limit(lab):
    with Store(lab, properties={"query.max-memory": "16MB"}) as store:
        store.run("CREATE TABLE t WITH (sort_key = 'a') AS "
                  f"SELECT repeat(md5(i::text), 8) AS a FROM {numbers(100000)}")
        assert len(store.files("t")) > 1
        assert store.value("SELECT count(*) FROM t") == 100000


def test_small_segments_are_merged_in_order(store):
    store.run("CREATE TABLE drip (a int)", *(f"INSERT INTO drip VALUES ({i})" for i in range(60)),
              "DELETE FROM drip WHERE a % 20 = 1")
    wait_until(lambda: len(store.files("drip")) < 16)
    assert store.run("SELECT a FROM drip") == [(i,) for i in range(60) if i % 20 != 1]


def test_arrow_finds_exactly_the_rows(store):
    def found():
        files = run_arrow("read", store.location / "public/outside").values()
        return [row for _, columns in files for row in zip(*columns.values())], {
            tuple(columns) for _, columns in files}

    store.run(f"CREATE TABLE outside AS SELECT i, 'v' || i AS v FROM {numbers(5)}",
              "INSERT INTO outside VALUES (6, NULL)")
    with store.connect() as reader, store.connect() as writer:
        reader.execute("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT * FROM outside")
        writer.execute("BEGIN; INSERT INTO outside VALUES (7, 'no'); SELECT * FROM outside")
        store.run("DELETE FROM outside WHERE i < 5")
        assert sorted(found()[0]) == [(5, "v5"), (6, None)]
        assert len(store.files("outside", "_*")) == 2
        writer.execute("ROLLBACK")
    store.run("ALTER TABLE outside RENAME v TO w", "ALTER TABLE outside DROP i", "VACUUM outside")
    assert found() == ([("v5",), (None,)], {("w",)})


def test_a_snapshot_keeps_its_files_from_another_process(lab, store):
    store.run("CREATE TABLE kept AS SELECT 1 AS a", "CREATE TABLE other (a int)")
    with Store(lab, store.location) as second, second.connect() as reader:
        reader.execute("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT * FROM other")
        store.run("TRUNCATE kept", "INSERT INTO kept VALUES (2)")
        assert reader.execute("SELECT a FROM kept").fetchall() == [(1,)]
        assert second.run("SELECT a FROM kept") == [(2,)]
        assert sqlstate(reader, "DELETE FROM kept; COMMIT") == "40001"
        wait_until(lambda: len(store.files("kept")) == 1)


def test_deletes_take_turns_and_spare_new_rows(store):
    store.run(f"CREATE TABLE turns AS SELECT i FROM {numbers(4)}")
    with store.connect() as first, store.connect() as second, ThreadPoolExecutor() as pool:
        first.execute("BEGIN; DELETE FROM turns WHERE i < 3")
        assert sqlstate(second, "SET statement_timeout = 50; TRUNCATE turns") == "57014"
        waiting = pool.submit(second.execute, "DELETE FROM turns WHERE i < 4")
        first.execute("COMMIT")
        assert waiting.result().rowcount == 1
        first.execute("BEGIN; TRUNCATE turns; SELECT * FROM turns")
        second.execute("INSERT INTO turns VALUES (9)")
        first.execute("COMMIT")
    assert store.run("SELECT i FROM turns") == [(9,)]


def wait_for_statement(store, start):
    wait_until(lambda: store.value("SELECT count(*) FROM pg_stat_activity "
                                   f"WHERE state = 'active' AND query LIKE '{start}%'"), 5)


def test_an_update_that_waited_keeps_a_new_column(store):
    store.run("CREATE TABLE widened AS SELECT 1 AS a")
    with ThreadPoolExecutor() as pool, store.connect() as first:
        first.execute("BEGIN; ALTER TABLE widened ADD b int; UPDATE widened SET b = 7")
        waiting = pool.submit(store.run, "UPDATE widened SET a = 2")
        wait_for_statement(store, "UPDATE widened SET a")
        first.execute("COMMIT")
        waiting.result()
    assert store.run("TABLE widened") == [(2, 7)]


def test_a_delete_takes_rows_that_came_before_its_scan(store):
    store.run(f"CREATE TABLE late AS SELECT i FROM {numbers(3)}")
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(
            store.run, "DELETE FROM late WHERE i = (SELECT 1 FROM pg_sleep(0.4))")
        wait_for_statement(store, "DELETE FROM late")
        store.run("ALTER TABLE late ADD b int; INSERT INTO late VALUES (1, 8), (4, 9)")
        waiting.result()
    assert store.run("SELECT * FROM late WHERE i > 1 OR b IS NULL ORDER BY i") == [
        (2, None), (3, None), (4, 9)]


def test_those_who_wait_for_a_transaction_leave_it_room_to_run(lab):
    long = f"(SELECT count(*) FROM {numbers(1000000)})"
    with Store(lab, properties={"query.max-running": 1, "query.queue-timeout": "2s"}) as store, \
            ThreadPoolExecutor() as pool, store.connect() as first:
        store.run("CREATE TABLE t AS SELECT 1 AS a")
        first.execute("BEGIN; DELETE FROM t")
        waiting = pool.submit(store.run, f"DELETE FROM t WHERE a < {long}")
        wait_for_statement(store, "DELETE FROM t WHERE")
        first.execute(f"SELECT {long}; COMMIT")
        waiting.result()


def test_inserts_that_take_turns_are_written_together(store):
    store.run("CREATE TABLE parents (n int); CREATE TABLE children (n int)")
    with store.connect() as connection, connection.transaction():
        for n in range(20):
            connection.execute(f"INSERT INTO parents VALUES ({n})")
            connection.execute(f"INSERT INTO children VALUES ({n})")
    for table in ("parents", "children"):
        assert store.run(f"TABLE {table}") == [(n,) for n in range(20)]
        assert len(store.files(table)) == 1


def test_transactions_that_alter_one_table_conflict(store):
    store.run("CREATE TABLE both_alter (a int)")
    with store.connect() as first:
        first.execute("BEGIN; ALTER TABLE both_alter ADD b int")
        first.execute("INSERT INTO both_alter VALUES (1, 2); SELECT * FROM both_alter")
        store.run("ALTER TABLE both_alter ADD c int")
        assert sqlstate(first, "COMMIT") == "40001"
    assert store.run("SELECT a, c FROM both_alter") == []


def test_two_processes_write_while_columns_change(lab, store):
    """Each transaction adds the same rows to two tables, so every snapshot has them alike."""
    store.run("CREATE TABLE here (w int, n int)", "CREATE TABLE there (w int, n int)")
    done = threading.Event()

    def write(gateway, w):
        with gateway.connect() as connection:
            for n in range(24):
                connection.execute("; ".join(
                    f"INSERT INTO {table} (w, n) VALUES ({w}, {n}), ({w}, -1); "
                    + (f"DELETE FROM {table} WHERE w = {w} AND n < 0" if n % 8 == 7 else "")
                    for table in ("here", "there")))

    def watch(gateway):
        with gateway.connect() as connection:
            while not done.wait(0.005):
                assert connection.execute("SELECT (SELECT sum(n) FROM here) IS NOT DISTINCT FROM "
                                          "(SELECT sum(n) FROM there)").fetchone() == (True,)

    def alter(gateway):
        while not done.wait(0.02):
            gateway.run("ALTER TABLE here ADD x int", "ALTER TABLE here RENAME x TO y",
                        "ALTER TABLE here DROP y")

    with Store(lab, store.location) as second, ThreadPoolExecutor(8) as pool:
        others = [pool.submit(watch, store), pool.submit(watch, second), pool.submit(alter, store)]
        try:
            list(pool.map(write, [store, second] * 2, range(4)))
        finally:
            done.set()
        for other in others:
            other.result()
    for table in ("here", "there"):
        assert store.run(f"SELECT * FROM {table} ORDER BY 1, 2") == [
            (w, n) for w in range(4) for n in range(24)]


def test_what_a_killed_process_leaves_is_swept(lab, store):
    store.run("CREATE TABLE swept AS SELECT 1 AS a")
    folder, spill = store.location / "public/swept", lab.folder("spill")
    victim = Store(lab, store.location, env={"TMPDIR": str(spill)})
    published, = store.files("swept")
    with store.connect() as living, closing(victim.connect()) as dying:
        living.execute("BEGIN; INSERT INTO swept VALUES (2); SELECT * FROM swept")
        dying.execute("CREATE TEMP TABLE mine AS SELECT 1 AS a")
        dying.execute("BEGIN; INSERT INTO swept VALUES (3); SELECT * FROM swept")
        assert list(spill.iterdir())
        victim.kill()
        (folder / published).rename(folder / f"_{published.removesuffix('.parquet')}")
        (folder / "notes.txt").touch()
        with Store(lab, store.location, env={"TMPDIR": str(spill)}) as heir:
            assert heir.run("SELECT a FROM swept") == [(1,)]
            wait_until(lambda: len(store.files("swept")) == 3 and published in store.files("swept"))
        living.execute("COMMIT")
    assert store.run("SELECT a FROM swept") == [(1,), (2,)]
    assert not list(spill.iterdir())


def test_the_documented_backup_restores_while_writes_go_on(lab, store):
    manual = (ROOT / "docs/connectors/store.md").read_text()
    backup, restore = re.findall(r"```sh\n(.*?)```", manual.split("## Backup")[1], re.DOTALL)
    folder = lab.folder("backup")

    def shell(script, location):
        script = script.replace("/srv/store", str(location)).replace("/backup/", f"{folder}/")
        subprocess.run(["sh", "-ec", script], check=True)

    store.run(f"CREATE TABLE saved WITH (indexes = 'i') AS SELECT i FROM {numbers(5000, -5000)}")
    with ThreadPoolExecutor() as pool:
        writing = pool.submit(store.run, *(f"INSERT INTO saved VALUES ({i})" for i in range(100)))
        wait_until(lambda: store.value("SELECT max(i) FROM saved") >= 20)
        shell(backup, store.location)
        writing.result()
    shell(restore, folder / "restored")
    with Store(lab, folder / "restored") as restored:
        (count, last), = restored.run("SELECT count(*), max(i) FROM saved")
        assert last >= 20 and count == 5001 + last
        wait_until(lambda: restored.files("saved", "_*.index-*"))


def query_copy(tmp_path, sql):
    (tmp_path / "catalog").mkdir(exist_ok=True)
    (tmp_path / "catalog/s.properties").write_text("connector.name=store\nstore.location=copy\n")
    return run_ferryql("query", "--etc", tmp_path, "--data", tmp_path / "data", sql)


def test_the_stored_sample_of_format_1_opens(lab, reference, tmp_path):
    """Its rows are those that its own statements give in PostgreSQL."""
    shutil.copytree(SAMPLE, tmp_path / "copy")
    script = re.sub(r"WITH \(.*?\)|USING bloom", "", SAMPLE.with_suffix(".sql").read_text())
    with Store(lab, tmp_path / "copy") as store, store.connect() as ours, \
            reference.connect() as theirs:
        theirs.execute(f"BEGIN; {script}")
        ours.execute("INSERT INTO archive.kinds (small) VALUES (7)")
        theirs.execute("INSERT INTO archive.kinds (small) VALUES (7)")
        for table in ("archive.kinds", "archive.voyages", "archive.voyages WHERE harbour = 'p3'"):
            expected = ask(theirs, f"SELECT * FROM {table}")
            assert expected.rows
            assert not difference(expected, ask(ours, f"SELECT * FROM {table}"), ordered=False)
        assert "Rows Skipped by Index" in store.skipped(f"SELECT * FROM {table}")
        theirs.execute("ROLLBACK")


@pytest.mark.parametrize("damage,words", [
    ("PRAGMA user_version = 2", "has format 2"),
    ("UPDATE tables SET folder = '../x'", "damaged table"),
    ("UPDATE columns SET type = 1", "damaged table"),
    (None, "store.db\" is missing"),
])
def test_a_damaged_store_is_refused_and_left_alone(tmp_path, damage, words):
    shutil.copytree(SAMPLE, tmp_path / "copy")
    if damage:
        with closing(sqlite3.connect(tmp_path / "copy/store.db", isolation_level=None)) as manifest:
            manifest.execute(damage)
    else:
        (tmp_path / "copy/store.db").unlink()
    done = query_copy(tmp_path, "CREATE TABLE s.public.t AS SELECT "
                      + ("* FROM s.archive.kinds" if damage else "1"))
    assert done.returncode and words in done.stderr
    assert len([*tmp_path.glob("copy/archive/*/*")]) == len([*SAMPLE.glob("archive/*/*")])


@pytest.mark.parametrize("has_older,lost", [
    (False, ["store.db-wal"]), (False, ["store.db-wal", "store.lock"]), (True, ["store.db-wal"])])
def test_a_manifest_that_has_lost_commits_is_refused(tmp_path, has_older, lost):
    if has_older:
        shutil.copytree(SAMPLE, tmp_path / "copy")
    assert not query_copy(tmp_path, "CREATE TABLE s.public.t AS SELECT 1").returncode
    for name in lost:
        (tmp_path / "copy" / name).unlink()
    done = query_copy(tmp_path, "CREATE TABLE s.public.u AS SELECT 1 AS n FROM pg_sleep(0.05)")
    assert done.returncode and "older than its tables" in done.stderr
    assert len([*tmp_path.glob("copy/public/t/*.parquet")]) == 1
