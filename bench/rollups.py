#!/usr/bin/python3
"""Times GROUP BY on a store table with its rollups and without, and compares the answers."""
from __future__ import annotations

import argparse
import statistics
import sys
from pathlib import Path
from typing import Any

from clients import Rows, timed

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "t"))
from lib.gateway import Gateway  # noqa: E402
from lib.lab import Lab  # noqa: E402

TARGET = 20
YEAR_SECONDS = 366 * 86400
CREATE = """CREATE TABLE sales (at timestamp, country text, product int, amount numeric(10, 2))
    WITH (rollup_daily = 'at::date, country, sum(amount), max(amount)',
          rollup_products = 'product, avg(amount)')"""
# A year of sales in the order of their times, in 40 countries, of 1,000 products.
LOAD = """INSERT INTO sales
    SELECT timestamp '2024-01-01' + n * {seconds}::float8 * interval '1 second',
           chr((65 + n * 7919 % 1009 % 40)::int), n * 104729 % 100003 % 1000,
           n * 15485863 % 99991 * 0.01
    FROM generate_series(0::int8, {rows} - 1) n"""
QUERIES = {
    "country": "SELECT country, count(*), sum(amount) FROM sales GROUP BY 1",
    "month": "SELECT date_trunc('month', at), country, sum(amount), max(amount) FROM sales "
             "GROUP BY 1, 2",
    "product": "SELECT product, avg(amount) FROM sales GROUP BY 1",
}


def measure(connection: Any, sql: str, disabled: str, runs: int) -> tuple[float, Rows]:
    """The median time after one warm-up, and the answer."""
    connection.execute(f"SET disabled_rules = '{disabled}'")
    results = [timed(lambda: connection.execute(sql).fetchall()) for _ in range(1 + runs)]
    return statistics.median(seconds for seconds, _ in results[1:]), sorted(results[-1][1])


def compare(connection: Any, runs: int) -> bool:
    """Prints the table, and returns whether every query was right and fast enough."""
    passed = True
    print(f"{'ms':8}{'table':>10}{'rollup':>10}{'speed-up':>10}")
    for label, sql in QUERIES.items():
        slow, expected = measure(connection, sql, "use_rollup", runs)
        fast, rows = measure(connection, sql, "", runs)
        same = repr(rows) == repr(expected)
        passed &= same and slow >= TARGET * fast
        print(f"{label:8}{slow * 1000:10.1f}{fast * 1000:10.1f}{slow / fast:9.0f}x"
              + ("" if same else "  wrong answer"), flush=True)
    return passed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=50_000_000)
    parser.add_argument("--runs", type=int, default=5, help="the median counts")
    args = parser.parse_args()
    with Lab() as lab, Gateway(lab, {"store": {"connector.name": "store"}}) as gateway:
        with gateway.connect("store") as connection:
            connection.execute(CREATE)
            load = LOAD.format(rows=args.rows, seconds=YEAR_SECONDS / args.rows)
            seconds, _ = timed(lambda: connection.execute(load))
            print(f"loaded {args.rows:,} rows in {seconds:.1f} s")
            for name, rows, size in connection.execute(
                    "SELECT rollup_name, rows, bytes FROM system.metadata.rollups"):
                print(f"rollup {name}: {rows:,} rows, {size:,} bytes")
            sys.exit(not compare(connection, args.runs))


if __name__ == "__main__":
    main()
