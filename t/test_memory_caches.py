"""The cache of decoded columns, when the tables or the statements leave it too little room."""

import gzip
from concurrent.futures import ThreadPoolExecutor

import pytest

from lib.gateway import peak_megabytes

ROWS = 400_000
TABLES = "abcdef"


@pytest.fixture
def start(lab, start_gateway):
    def run(properties=None, **keys):
        gateway = start_gateway({"lake": {
            "connector.name": "files", "files.location": lab.folder("lake"), "allow-writes": "true",
            **keys}}, properties=properties)
        gateway.run(*(f"CREATE TABLE lake.public.{table} AS SELECT i * i * 1000003 AS n"
                      f" FROM generate_series(1::int8, {ROWS}) g(i)" for table in TABLES))
        return gateway
    return run


def scan(gateway, tables, times):
    for table in tables * times:
        assert gateway.run(f"SELECT max(n) FROM lake.public.{table}") == [(ROWS**2 * 1000003,)]


def decoded(gateway):
    return gateway.run("SELECT hits, misses, evictions, bytes FROM system.runtime.caches"
                       " WHERE name = 'decoded'")[0]


def test_scans_that_take_turns_keep_a_part_cached(start):
    gateway = start(**{"cache.decoded-size": "10MB"})
    scan(gateway, TABLES, 3)
    before = decoded(gateway)
    scan(gateway, TABLES, 2)
    hits, misses, evictions, _ = (a - b for a, b in zip(decoded(gateway), before))
    assert hits > misses / 2 > 0 and evictions == 0

    scan(gateway, "f", 3)
    before = decoded(gateway)
    scan(gateway, "f", 1)
    assert decoded(gateway)[1] == before[1]


def test_a_column_takes_no_more_than_its_values(start):
    gateway = start()
    scan(gateway, "a", 2)
    assert ROWS * 6 < decoded(gateway)[3] < ROWS * 8.1


def test_the_cache_gives_way_to_a_statement(start):
    gateway = start({"max-memory": "48MB"})
    scan(gateway, TABLES, 2)
    before = decoded(gateway)[3]
    assert gateway.run("SELECT length(string_agg(repeat('x', 1000), ''))"
                       " FROM generate_series(1, 10000)") == [(10_000_000,)]
    assert before > 16 << 20 and decoded(gateway)[3] < before


def test_units_on_their_way_to_the_cache_share_one_limit(lab, start_gateway):
    """A compressed file is one unit, and these are too large to be cached."""
    folder = lab.folder("large")
    packed = gzip.compress(b"id,note\n" + (b"1," + b"x" * 1000 + b"\n") * 70_000, 1)
    for table in TABLES:
        (folder / f"{table}.csv.gz").write_bytes(packed)
    gateway = start_gateway({"lake": {"connector.name": "files", "files.location": folder}},
                            properties={"max-memory": "128MB"})
    with ThreadPoolExecutor(len(TABLES)) as pool:
        for _ in range(2):
            counts = pool.map(gateway.run, (f"SELECT count(note) FROM lake.public.{table}"
                                            for table in TABLES))
            assert list(counts) == [[(70_000,)]] * len(TABLES)
    assert peak_megabytes(gateway) < 220
