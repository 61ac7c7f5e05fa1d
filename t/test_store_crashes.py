"""Kills a gateway at random moments while its store is written in every way, and fills its disk."""

import itertools
import json
import os
import random
import resource
import signal
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import psycopg
import pytest

from lib.gateway import SANITIZER_REPORT, Gateway
from lib.lab import wait_until

KILLS = int(os.environ.get("KILLS", 4))
SEED = os.environ.get("SEED", "1")
PARTITIONS = 2
VIEW_ROWS = 20000
BATCHES = ("CREATE TABLE {} (batch int, n int, note text) "
           "WITH (sort_key = 'n', indexes = 'batch', rollup_batches = 'batch, sum(n)')")
INSERT = "INSERT INTO {} SELECT {}, n, md5(n::text) FROM generate_series(1, {}) n"


def read_batches(connection, table):
    """Maps each batch to its size, after checking that it is whole and that its rollup agrees."""
    rolled_up = f"SELECT batch, count(*), sum(n) FROM {table} GROUP BY 1 ORDER BY 1"
    assert "from rollup" in str(connection.execute(f"EXPLAIN {rolled_up}").fetchall())
    rows = connection.execute(f"SELECT batch, count(*), sum(n), max(n) FROM {table} "
                              "GROUP BY 1 ORDER BY 1").fetchall()
    assert connection.execute(rolled_up).fetchall() == [row[:3] for row in rows]
    assert all((count, total) == (top, top * (top + 1) // 2) for _, count, total, top in rows)
    return {batch: count for batch, count, _, _ in rows}


def copy_batch(connection, table, batch, size):
    with connection.cursor().copy(f"COPY {table} FROM STDIN") as copy:
        copy.write("".join(f"{batch}\t{n}\tcopied\n" for n in range(1, size + 1)))


def stray_files(location):
    """The files in the tables' folders, but for committed segments and their companions."""
    files = list(location.glob("*/*/*"))
    segments = {path.stem for path in files if path.suffix == ".parquet"}
    return [path for path in files if not path.suffix or path.stem.lstrip("_") not in segments]


class Ledger:
    """The work of several clients, and what they have been told.  Each step is one statement."""

    def __init__(self, kafka, topic):
        self.kafka, self.topic = kafka, topic
        self.numbers = itertools.count()
        self.present = {}  # the size of each batch that must be there
        self.unsure = {}  # and of each whose statement got no answer
        self.paired = set()  # those that a transaction also put in `twin`
        self.sent = 0
        self.ingested = 0
        self.refreshed = 0
        self.confirmed = 0

    def add(self, rng, write):
        batch, size = next(self.numbers), rng.choice([1, 1, 30, 30, 500, 5000])
        self.unsure[batch] = size
        write(batch, size)
        self.present[batch] = self.unsure.pop(batch)

    def insert(self, connection, rng):
        self.add(rng, lambda batch, size: connection.execute(INSERT.format("t", batch, size)))

    def copy(self, connection, rng):
        self.add(rng, lambda batch, size: copy_batch(connection, "t", batch, size))

    def transact(self, connection, rng):
        def write(batch, size):
            self.paired.add(batch)
            for sql in ["BEGIN", INSERT.format("t", batch, size), INSERT.format("twin", batch, 3),
                        "COMMIT"]:
                connection.execute(sql)
        self.add(rng, write)

    def delete(self, connection, rng):
        """Keeps the table small, and leaves the pairs for their check."""
        choices = sorted(set(self.present) - self.paired)
        batches = rng.sample(choices, len(choices) // 4)
        for batch in batches:
            self.unsure[batch] = self.present.pop(batch)
        deleted = connection.execute("DELETE FROM t WHERE batch = ANY (%s::int[])", [batches])
        assert deleted.rowcount == sum(self.unsure.pop(batch) for batch in batches)

    def refresh(self, connection, rng):
        began = time.time()
        connection.execute("REFRESH MATERIALIZED VIEW stamps")
        self.refreshed = began

    def produce(self, connection, rng):
        """Rows that a query has seen count as confirmed."""
        ids = range(self.sent, self.sent + rng.randint(1, 200))
        self.kafka.send(self.topic, [json.dumps({"id": n, "kind": n % 3}).encode() for n in ids])
        self.sent = ids.stop
        self.ingested = connection.execute("SELECT count(*) FROM followed").fetchone()[0]

    def keep_doing(self, step, connection, rng):
        try:
            while True:
                step(connection, rng)
                self.confirmed += 1
                time.sleep(rng.random() / 50)
        except psycopg.OperationalError:
            if not connection.broken:
                raise
        finally:
            connection.close()

    def check_batches(self, connection):
        found = read_batches(connection, "t")
        assert found == self.present | {b: size for b, size in self.unsure.items() if b in found}
        self.present, self.unsure = found, {}
        assert set(read_batches(connection, "twin")) == self.paired & set(found)

    def check_ingest(self, connection):
        count, distinct, total, rolled_up = connection.execute(
            "SELECT count(*), count(DISTINCT id), sum(id), (SELECT sum(id) FROM followed) "
            "FROM followed").fetchone()
        assert self.ingested <= count == distinct <= self.sent and total == rolled_up
        self.ingested = count
        return count

    def check_view(self, connection):
        count, first, last = connection.execute(
            "SELECT count(*), min(stamp), max(stamp) FROM stamps").fetchone()
        assert count == VIEW_ROWS and first == last and first.timestamp() >= self.refreshed


def work_until_killed(gateway, ledger, rng):
    steps = [ledger.insert, ledger.copy, ledger.transact, ledger.delete, ledger.refresh,
             ledger.produce]
    with ThreadPoolExecutor(len(steps)) as pool:
        try:
            clients = [pool.submit(ledger.keep_doing, step, gateway.connect("store"),
                                   random.Random(rng.random())) for step in steps]
            time.sleep(rng.random())
        finally:
            gateway.process.popen.kill()
        assert gateway.process.popen.wait() == -signal.SIGKILL
        assert not SANITIZER_REPORT.search(gateway.process.log()), gateway.process.log()
        for client in clients:
            client.result()


@pytest.mark.slow
def test_kills_lose_no_confirmed_row_and_double_none(lab, kafka):
    rng, ledger, data = random.Random(SEED), Ledger(kafka, "crashes"), lab.folder("data")
    location = lab.folder("store")
    catalogs = {"store": {"connector.name": "store", "store.location": location}, "events": kafka}
    kafka.create(ledger.topic, PARTITIONS)
    gateway = Gateway(lab, catalogs, data=data)
    gateway.run(BATCHES.format("t"), BATCHES.format("twin"),
                "CREATE TABLE followed (id int, kind int) WITH (kafka_catalog = 'events', "
                f"kafka_topic = '{ledger.topic}', kafka_format = 'json', "
                "rollup_kinds = 'kind, sum(id)')",
                "CREATE MATERIALIZED VIEW stamps AS "
                f"SELECT now() AS stamp, n FROM generate_series(1, {VIEW_ROWS}) n", dbname="store")
    for _ in range(KILLS):
        work_until_killed(gateway, ledger, rng)
        gateway = Gateway(lab, catalogs, data=data)
        with gateway.connect("store") as connection:
            ledger.check_batches(connection)
            ledger.check_ingest(connection)
            ledger.check_view(connection)
    with gateway, gateway.connect("store") as connection:
        wait_until(lambda: ledger.check_ingest(connection) == ledger.sent)
        ledger.insert(connection, rng)
        with suppress(AssertionError):
            wait_until(lambda: not stray_files(location))
        assert not stray_files(location)
    assert ledger.present and ledger.sent
    print(f"{KILLS} kills, {ledger.confirmed} confirmed steps, {ledger.sent} messages")


class SmallDisk:
    """A tmpfs.  Where mounting is not allowed, a limit on the size of the gateway's files."""

    def __init__(self, folder):
        self.folder = folder
        self.mounted = not subprocess.run(
            ["mount", "-t", "tmpfs", "-o", "size=16m", "none", folder],
            capture_output=True).returncode

    def leave(self, gateway, size):
        """Leaves so many bytes free; with None, all."""
        if not self.mounted:
            limit = resource.RLIM_INFINITY if size is None else size
            resource.prlimit(gateway.process.pid, resource.RLIMIT_FSIZE,
                             (limit, resource.RLIM_INFINITY))
            return
        filler = self.folder / "filler"
        filler.unlink(missing_ok=True)
        if size is not None:
            space = os.statvfs(self.folder)
            with suppress(OSError):
                filler.write_bytes(bytes(space.f_bavail * space.f_frsize - size))


@pytest.fixture
def disk(lab):
    disk = SmallDisk(lab.folder("disk"))
    yield disk
    if disk.mounted:
        subprocess.run(["umount", "--lazy", disk.folder], check=True)


def test_a_full_disk_is_a_clear_error_and_leaves_the_table_whole(lab, disk):
    location = disk.folder / "store"
    catalogs = {"store": {"connector.name": "store", "store.location": location}}
    with Gateway(lab, catalogs) as gateway, gateway.connect("store") as connection:
        connection.execute(BATCHES.format("t"))
        present = {0: 20000, 1: 100}
        for batch, size in present.items():
            connection.execute(INSERT.format("t", batch, size))
        disk.leave(gateway, 0)
        for write in [INSERT.format("t", 2, 1), INSERT.format("t", 2, 100000),
                      "DELETE FROM t WHERE n > 50", "CREATE TABLE other AS SELECT * FROM t",
                      "ALTER TABLE t SET (rollup_notes = 'note')", None]:
            with pytest.raises(psycopg.errors.DiskFull, match="space|disk|too large"):
                connection.execute(write) if write else copy_batch(connection, "t", 2, 5000)
            assert read_batches(connection, "t") == present

        # The room ends in each file in turn: the segment, its companions and the manifest.
        for batch, room in enumerate(range(0, 128 << 10, 4096), 2):
            disk.leave(gateway, room)
            with suppress(psycopg.errors.DiskFull):
                connection.execute(INSERT.format("t", batch, 300))
                present[batch] = 300
            assert read_batches(connection, "t") == present

        disk.leave(gateway, None)
        connection.execute(INSERT.format("t", 99, 50000))
        present[99] = 50000
        wait_until(lambda: not stray_files(location))
    with Gateway(lab, catalogs) as gateway, gateway.connect("store") as connection:
        assert read_batches(connection, "t") == present
        if disk.mounted:  # the store's reserve lets a table go
            disk.leave(gateway, 0)
        connection.execute("DROP TABLE t")
        wait_until(lambda: not (location / "public").exists())
