"""Memory limits, spilling, and allocations that fail."""

import os
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from psycopg import errors

from lib.gateway import write_etc, peak_megabytes
from lib.lab import FERRYQL, wait_until

LIMIT_MB = int(os.environ.get("MEMORY_LIMIT_MB", 32))
WIDTH = 400
ENDLESS_SORT = "SELECT n FROM generate_series(1, 1000000000000) n ORDER BY n DESC"


def rows(count, passes=1):
    """`k` takes each value below `count` once in each pass, out of order, and `s` sorts as it."""
    return (f"(SELECT k, lpad(k::text, 10, '0') || repeat('x', {WIDTH - 10}) AS s FROM"
            f" (SELECT i::bigint * 1000003 % {count} AS k"
            f" FROM generate_series(1, {int(count * passes)}) i) numbers)")


def rows_of(megabytes):
    return (megabytes << 20) // WIDTH // 1000 * 1000 + 1000


# For a number of rows: a statement that must hold them all, and its answer.
CASES = {
    "join": lambda n: (
        f"SELECT count(*), sum(a.k + b.k) FROM {rows(n)} a JOIN {rows(n)} b USING (s)",
        [(n, n * (n - 1))]),
    "aggregate": lambda n: (
        f"SELECT c, count(*) FROM (SELECT count(*) c FROM {rows(n, 1.25)} t GROUP BY s) g"
        " GROUP BY c ORDER BY c", [(1, n * 3 // 4), (2, n // 4)]),
    "sort": lambda n: (
        f"SELECT k FROM {rows(n)} t ORDER BY s DESC OFFSET {n - 20000}",
        [(k,) for k in reversed(range(20000))]),
    "window": lambda n: (
        "SELECT count(*) FROM (SELECT k, rank() OVER (PARTITION BY k % 1000 ORDER BY s) r"
        f" FROM {rows(n)} t) w WHERE r = k / 1000 + 1", [(n,)]),
    "one partition": lambda n: (
        "SELECT count(*) FROM (SELECT k, lag(k) OVER w l, sum(k) OVER w total"
        f" FROM {rows(n)} t WINDOW w AS (ORDER BY s)) w WHERE l = k - 1"
        " AND total = k * (k + 1) / 2", [(n - 1,)]),
    "one join key": lambda n: (
        f"SELECT count(*), sum(length(b.s)) FROM generate_series(0, {n}) a"
        f" LEFT JOIN {rows(n)} b ON a = b.k / {n}", [(2 * n, n * WIDTH)]),
    "not in": lambda n: (
        f"SELECT count(*) FROM {rows(n + 1000)} a WHERE s NOT IN (SELECT s FROM {rows(n)} b)",
        [(1000,)]),
    "not in a null": lambda n: (
        f"SELECT count(*) FROM {rows(n + 1000)} a WHERE"
        f" (s IN (SELECT CASE WHEN k > 0 THEN s END FROM {rows(n)} b)) IS NULL", [(1001,)]),
    "set operation": lambda n: (
        f"SELECT count(*) FROM (SELECT s FROM {rows(n)} a EXCEPT SELECT s FROM {rows(1000)} b) t",
        [(n - 1000,)]),
    "distinct call": lambda n: (f"SELECT count(DISTINCT s) FROM {rows(n, 1.25)} t", [(n,)]),
    "ordered call": lambda n: (
        "SELECT count(*) FROM (SELECT min(k) k, string_agg(s, '' ORDER BY k DESC) texts"
        f" FROM {rows(n)} t GROUP BY k / 4) g WHERE left(texts, 10)::int = k + 3", [(n // 4,)]),
    "text states": lambda n: (
        f"SELECT count(*) FROM (SELECT k, max(s) s FROM {rows(n)} t GROUP BY k) g"
        " WHERE left(s, 10)::int = k", [(n,)]),
    "grouping sets": lambda n: (
        f"SELECT count(*), sum(c) FROM (SELECT count(*) c FROM {rows(n)} t"
        " GROUP BY ROLLUP (k % 10, s)) g", [(n + 11, 3 * n)]),
    "shared rows": lambda n: (
        f"WITH t AS MATERIALIZED {rows(n)} SELECT count(*) FROM t"
        " WHERE s < (SELECT max(s) FROM t)", [(n - 1,)]),
    "recursion": lambda n: (
        f"WITH RECURSIVE r AS (SELECT k, s FROM {rows(n)} t UNION ALL"
        " SELECT -1, s FROM r WHERE k = 7) SELECT count(s) FROM r", [(n + 1,)]),
}


def spill_files(gateway, folder):
    found = []
    for descriptor in Path(f"/proc/{gateway.process.pid}/fd").iterdir():
        if os.path.realpath(descriptor).startswith(str(folder)):
            found.append(descriptor)
    return found


@pytest.mark.slow
@pytest.mark.parametrize("case", list(CASES)[:4])
def test_ten_times_the_limit(start_gateway, case):
    gateway = start_gateway({})
    sql, expected = CASES[case](rows_of(10 * LIMIT_MB))
    assert gateway.run(f"SET memory_limit = '{LIMIT_MB}MB'", sql) == expected
    print(f"{case}: {peak_megabytes(gateway)} MiB at a limit of {LIMIT_MB}")
    assert peak_megabytes(gateway) < 2 * LIMIT_MB


@pytest.mark.parametrize("case", list(CASES)[4:])
def test_more_than_the_limit(start_gateway, case):
    sql, expected = CASES[case](rows_of(LIMIT_MB * 3 // 2))
    assert start_gateway({}).run(f"SET memory_limit = '{LIMIT_MB}MB'", sql) == expected


def test_a_scrolling_cursor_spills(start_gateway):
    count = rows_of(32)
    [(k, s)] = start_gateway({}).run(
        "SET memory_limit = '16MB'", "BEGIN",
        f"DECLARE c SCROLL CURSOR FOR SELECT * FROM {rows(count)} t", "MOVE LAST IN c",
        "FETCH ABSOLUTE 5 FROM c")
    assert (k, int(s[:10]), len(s)) == (5 * 1000003 % count, k, WIDTH)


def test_a_drained_result_spills(start_gateway, mysql):
    """The second statement needs the connection that the cursor's rows are still on."""
    mysql.run("CREATE TABLE drained AS SELECT seq, repeat('x', 400) s FROM seq_1_to_80000")
    with start_gateway({"mysql": mysql}).connect() as connection:
        connection.execute("SET memory_limit = '16MB'; BEGIN ISOLATION LEVEL REPEATABLE READ")
        connection.execute("DECLARE c CURSOR FOR SELECT * FROM mysql.test.drained; MOVE 1 IN c")
        assert connection.execute("SELECT count(*) FROM mysql.test.drained").fetchone() == (80000,)
        connection.execute("MOVE 79998 IN c")
        assert connection.execute("FETCH ALL FROM c").fetchall() == [(80000, "x" * 400)]


def test_statements_share_the_servers_memory(start_gateway):
    """Each would fit alone."""
    gateway = start_gateway({}, properties={"max-memory": "128MB"})
    cases = [CASES[name](rows_of(24)) for name in list(CASES)[:4] * 2]
    with ThreadPoolExecutor(len(cases)) as pool:
        assert list(pool.map(gateway.run, [sql for sql, _ in cases])) == [a for _, a in cases]


def test_explain_shows_what_spilled(start_gateway):
    gateway = start_gateway({})
    for case in list(CASES)[:4]:
        sql = f"EXPLAIN ANALYZE {CASES[case](4000)[0]}".replace("OFFSET -", "OFFSET ")
        assert "spilled=" not in str(gateway.run(sql))
        plan = [line for line, in gateway.run("SET spill_threshold = '64kB'", sql)]
        assert any(case in line.lower() and "spilled=" in line for line in plan), plan


def test_the_limit_can_only_be_lowered(start_gateway):
    gateway = start_gateway({}, properties={"query.max-memory": "16MB"})
    assert gateway.run("SET memory_limit = 1048576", "SHOW memory_limit") == [("1GB",)]
    with pytest.raises(errors.OutOfMemory, match="limit of 16 MiB(.|\n)*query.max-memory"):
        gateway.run("SET memory_limit = '1GB'", "SELECT repeat('x', n) FROM abs(50000000) n")
    assert gateway.run("SET memory_limit = '1kB'", "RESET memory_limit", "SELECT 1") == [(1,)]


def test_running_out_of_spill_space_fails_one_statement(start_gateway):
    gateway = start_gateway({}, properties={"query.max-memory": "16MB", "spill.max-size": "24MB"})
    sql, expected = CASES["aggregate"](rows_of(10))
    for _ in range(2):
        with pytest.raises(errors.DiskFull, match="spill.max-size"):
            gateway.run(ENDLESS_SORT)
        with pytest.raises(errors.OutOfMemory, match="spill.max-size"):
            gateway.run(CASES["shared rows"](rows_of(100))[0])
        assert gateway.run(sql) == expected


def test_a_missing_spill_folder_is_named(start_gateway, lab):
    gateway = start_gateway({}, properties={"spill.folder": lab.root / "missing"})
    with pytest.raises(errors.IoError, match="spill.folder"):
        gateway.run("SET memory_limit = '16MB'", ENDLESS_SORT)


def test_spill_files_have_no_name_and_end_with_the_statement(start_gateway, lab):
    """What has no name in the folder cannot outlast the process, however that ends."""
    folder = lab.folder("spill")
    gateway = start_gateway({}, properties={"spill.folder": folder, "query.max-memory": "16MB"})
    with gateway.connect() as connection, ThreadPoolExecutor(1) as pool:
        running = pool.submit(connection.execute, ENDLESS_SORT)
        wait_until(lambda: spill_files(gateway, folder))
        status, names = spill_files(gateway, folder)[0].stat(), os.listdir(folder)
        connection.cancel()
        assert isinstance(running.exception(), errors.QueryCanceled)
        assert (status.st_nlink, status.st_mode & 0o777, names) == (0, 0o600, [])
        wait_until(lambda: not spill_files(gateway, folder))


def test_each_allocation_may_fail_with_sources(lab, pg, mysql, sqlite):
    folder = lab.folder("allocations")
    (folder / "files/main").mkdir(parents=True)
    (folder / "files/main/t.csv").write_text("id,name\n1,one\n2,two\n")
    etc = write_etc(folder / "etc", {
        "pg": pg, "mysql": mysql, "sqlite": sqlite,
        "files": {"connector.name": "files", "files.location": folder / "files"}})
    done = subprocess.run(
        [FERRYQL.parent / "t/unit/allocations", etc,
         "SELECT count(*) FROM pg.public.items JOIN mysql.test.items USING (id)"
         " JOIN sqlite.main.items USING (id)",
         "SELECT t.name, price FROM files.main.t JOIN pg.public.items i USING (id) ORDER BY 1"],
        cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, timeout=300)
    assert done.returncode == 0, done.stdout
