#!/usr/bin/python3
"""Times a large CSV file beside DuckDB, and point lookups with and without an index."""
from __future__ import annotations

import argparse
import random
import shutil
import statistics
import sys
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any

from answers import difference
from clients import DuckClient, Rows, timed
from stack import Stack
from tpch import TABLES
from work import WORK

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "t"))
from lib.gateway import Gateway  # noqa: E402
from lib.lab import Lab  # noqa: E402

ROWS_PER_GB = 7_950_000
FILES = 200
LOOKUPS = 100
# A permutation of the numbers below the modulus, so that every file spans the range of the keys.
MULTIPLIER, MODULUS = 48271 * 9973, 2**31 - 1


def catalog(folder: Path, cached: bool = True) -> dict[str, Any]:
    keys = {"connector.name": "files", "files.location": folder}
    return keys if cached else keys | {"cache.decoded-size": 0}


def run_csv(stack: Stack, duck: DuckClient, lab: Lab, args: argparse.Namespace) -> bool:
    path = stack.work / f"csv-{args.gb:g}/lineitem.csv"
    path.parent.mkdir(exist_ok=True)
    stack.once(path.parent.name, partial(
        duck.query, f"COPY (SELECT lineitem.* FROM range(100), lineitem"
                    f" LIMIT {int(args.gb * ROWS_PER_GB)}) TO '{path}'"))
    extremes = ", ".join(f"max({name})" for name in TABLES["lineitem"])
    query = f"SELECT count(*), {extremes} FROM "
    ours, theirs, right = [], [], True
    for _ in range(args.runs + 1):
        with Gateway(lab, {"lake": catalog(path.parent)}) as gateway:
            seconds, rows = timed(partial(gateway.run, query + "lake.public.lineitem"))
        ours.append(seconds)
        seconds, expected = timed(partial(duck.query, f"{query}'{path}'"))
        theirs.append(seconds)
        right &= not difference("", rows, [], expected)
    a, b = statistics.median(ours[1:]), statistics.median(theirs[1:])
    print(f"{path.stat().st_size / 1e9:.2f} GB: FerryQL {a:.3f} s, DuckDB {b:.3f} s,"
          f" ratio {a / b:.2f}")
    return right


def write_events(duck: DuckClient, path: Path, first: int, rows: int) -> None:
    duck.query(f"COPY (SELECT i * {MULTIPLIER} % {MODULUS} AS id, i AS serial, i % 997 AS amount,"
               f" 'user ' || i % 5003 AS name FROM range({first}, {first + rows}) t(i))"
               f" TO '{path}'")


def look_up(gateway: Gateway, table: str, keys: list[int]) -> tuple[float, list[Rows]]:
    """The median time and the answers, after the caches have taken what they will."""
    with gateway.connect() as connection:
        def ask(key: int) -> Rows:
            query = f"SELECT * FROM {table}.public.events WHERE id = {key}"
            return sorted(connection.execute(query).fetchall())
        for key in range(3):
            connection.execute(f"SELECT max(id), max(serial), max(amount), max(name)"
                               f" FROM {table}.public.events")
            ask(key)
        times, answers = zip(*(timed(partial(ask, key)) for key in keys))
    return statistics.median(times), list(answers)


def run_index(stack: Stack, duck: DuckClient, lab: Lab, args: argparse.Namespace) -> bool:
    lake, rows, dice = lab.folder("lake"), args.rows, random.Random(1)
    folder = lake / "public/events"
    folder.mkdir(parents=True)
    for n in range(FILES):
        write_events(duck, folder / f"{n}.parquet", n * rows, rows)

    def keys_of(files: list[int]) -> list[int]:
        return [(n * rows + dice.randrange(rows)) * MULTIPLIER % MODULUS for n in files]

    keys, right = keys_of(dice.choices(range(FILES), k=LOOKUPS)), True
    catalogs = {f"{name}{cached:d}": catalog(lake, cached)
                for name in ("bare", "indexed") for cached in (True, False)}
    with Gateway(lab, catalogs) as gateway:
        for cached in (True, False):
            bare, indexed = f"bare{cached:d}", f"indexed{cached:d}"
            built, _ = timed(partial(
                gateway.run, f"CREATE INDEX i USING bloom ON {indexed}.public.events (id)"))
            (a, expected), (b, got) = (look_up(gateway, name, keys) for name in (bare, indexed))
            print(f"decoded-column cache {'on' if cached else 'off'}: {a * 1000:.2f} ms bare,"
                  f" {b * 1000:.2f} ms indexed, ratio {a / b:.1f}; built in {built:.2f} s")
            right &= got == expected and all(len(answer) == 1 for answer in got)
        write_events(duck, folder / "added.parquet", FILES * rows, rows)
        shutil.copy(folder / "3.parquet", folder / "1.parquet")
        (folder / "2.parquet").unlink()
        _, got = look_up(gateway, "indexed1", keys := keys_of([FILES, 1, 2, 3, 4]))
        return (right and got == look_up(gateway, "bare1", keys)[1]
                and [len(answer) for answer in got] == [1, 0, 0, 2, 1])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("case", choices=("csv", "index"))
    parser.add_argument("--gb", type=float, default=1, help="csv: the size of the file")
    parser.add_argument("--runs", type=int, default=3, help="csv: timed passes")
    parser.add_argument("--rows", type=int, default=100_000, help="index: rows in each file")
    args = parser.parse_args()
    stack = Stack(WORK, 0)
    with Lab() as lab, closing(DuckClient(stack, 600).with_tpch(stack)) as duck:
        if not {"csv": run_csv, "index": run_index}[args.case](stack, duck, lab, args):
            sys.exit("WRONG: the answers differ")


if __name__ == "__main__":
    main()
