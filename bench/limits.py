"""Raw scans and big key filters, asked of the sources themselves."""
from __future__ import annotations

import os
import random
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any, Callable, Iterator

from clients import PgClient
from engines import mariadb_count
from servers import PG_BIN
from stack import Stack
from work import call


def source_limits(stack: Stack) -> Iterator[tuple[str, Callable[[], Any]]]:
    """What the sources can deliver at best: full scans, and big exact key filters."""
    pg, pool = PgClient(stack.dsn("pg"), 120), ThreadPoolExecutor(2)
    four = "l_orderkey, l_partkey, l_extendedprice, l_discount"
    orders = "SELECT o_orderkey, o_custkey, o_orderdate, o_totalprice FROM tpch.orders"
    [(middle,)] = pg.query("SELECT relpages / 2 FROM pg_class WHERE relname = 'lineitem'")

    def copy(columns: str, target: str, ranges: list[str]) -> None:
        list(pool.map(lambda where: call(
            PG_BIN / "psql", "-Xq", "-o", os.devnull, stack.dsn("pg"), "-c",
            f"COPY (SELECT {columns} FROM tpch.lineitem WHERE {where})"
            f" TO {target} (FORMAT binary)"),
            ranges))

    for label, columns in (("4", four), ("all", "*")):
        for ranges in (["true"], [f"ctid < '({middle},0)'", f"ctid >= '({middle},0)'"]):
            for side, target in (("to psql", "STDOUT"), ("server only", f"'{os.devnull}'")):
                yield (f"pg copy {label} columns, {len(ranges)} conn, {side}",
                       partial(copy, columns, target, ranges))
    yield "mariadb stream 4 columns", partial(mariadb_count, stack, orders)

    def filters(table: str, column: str) -> Iterator[tuple[str, str, str]]:
        """The unindexed case is the primary key with its index switched off: same rows."""
        keys = [key for key, in pg.query(f"SELECT DISTINCT {column} FROM {table} ORDER BY 1")]
        for size in (n for n in (10_000, 100_000, 500_000) if n <= len(keys)):
            chosen = ",".join(map(str, sorted(random.Random(1).sample(keys, size))))
            for kind in ("primary", "unindexed") if "orderkey" in column else ("secondary",):
                yield f"{kind} {size // 1000}k", kind, chosen

    for column in ("l_orderkey", "l_partkey"):
        for label, kind, keys in filters("tpch.lineitem", column):
            for setting in ("enable_indexscan", "enable_bitmapscan"):
                pg.count(f"SET {setting} = {kind != 'unindexed'}")
            for form, test in (("any", "= ANY(%s::bigint[])"),
                               ("unnest", "IN (SELECT unnest(%s::bigint[]))")):
                sql = f"SELECT {four} FROM tpch.lineitem WHERE {column} {test}"
                yield f"pg {label} {form}", partial(pg.count, sql, ["{" + keys + "}"])
    for column in ("o_orderkey", "o_custkey"):
        for label, kind, keys in filters("plain.orders", column):
            hint = "IGNORE INDEX (PRIMARY)" if kind == "unindexed" else ""
            for form, first in (("in", ""),  # by default a long list becomes a subquery
                                ("in, as list", "SET in_predicate_conversion_threshold = 0;")):
                sql = f"{first} {orders} {hint} WHERE {column} IN ({keys})"
                yield f"mariadb {label} {form}", partial(mariadb_count, stack, sql)
