"""
Files of each format, the store and Hive, beside DuckDB or pyarrow on the same files.  The cache of
decoded columns is off, since the peers have none.
"""
from __future__ import annotations

from pathlib import Path
from typing import Iterator

import interfaces
from cases import PLAIN, SCRAMBLED, SHAPES, Bench, Case, generate
from interfaces import Client
from lib.lab import server_home
from lib.metastore import Metastore, storage

UNCACHED = {"cache.decoded-size": 0}
PARTITIONS = 100
TINY_ROWS = 100
# Drops a row here and there, so that nobody can answer from a footer.
MOST = "WHERE id % 1000 > 0"
NESTED = {
    "id": "i",
    "tags": f"list_transform(range(i % 8), x -> {SCRAMBLED} % 1000 + x)",
    "address": f"{{'city': {PLAIN['code']}, 'street': {PLAIN['name']}, 'zip': {PLAIN['few']}}}",
    "lines": f"list_transform(range(i % 4), x -> {{'item': x, 'price': {PLAIN['price']}}})",
}
NESTED_WEIGHT = 4
# What is asked of those columns: FerryQL's expression, DuckDB's and pyarrow's.
NESTED_CASES = {
    "a list": ("tags", "max(tags[1])", "max(tags[1])",
               "pc.list_flatten(pc.list_slice(column, 0, 1))"),
    "a struct": ("address", "max(address->>'street')", "max(address.street)",
                 "pc.struct_field(column, 'street')"),
    "a list of structs": ("lines", "max((lines->0->>'price')::numeric)", "max(lines[1].price)",
                          "pc.struct_field(pc.list_flatten(pc.list_slice(column, 0, 1)), 'price')"),
}
ARROW = """
import sys, pyarrow.compute as pc, pyarrow.orc as orc, pyarrow.parquet as pq
def greatest(path, names=None, part=lambda column: column):
    table = orc.ORCFile(path).read(names)
    print(*(pc.max(part(column)) for column in table.columns), sep="|")
for line in sys.stdin:
    exec(line)
"""


class Lake:
    """A folder as the catalog `lake`, with tables that DuckDB writes."""

    def __init__(self, bench: Bench, rows: int, ending: str) -> None:
        self.bench, self.rows, self.ending = bench, rows, ending
        self.duck = bench.duckdb()
        self.folder = bench.lab.folder("lake") / "public"
        self.folder.mkdir()
        self.catalog = {"connector.name": "files", "files.location": self.folder.parent} | UNCACHED

    def rows_of(self, shape: str) -> str:
        if shape == "nested":
            return generate(NESTED, self.bench.rows(self.rows // NESTED_WEIGHT))
        if shape == "tiny":
            return generate(PLAIN, TINY_ROWS)
        return generate(SHAPES[shape][0], self.bench.rows(self.rows, shape))

    def write(self, name: str, rows: str, options: str = "", ending: str = "") -> Path:
        path = self.folder / f"{name}.{ending or self.ending}"
        self.duck.ask(f"COPY ({rows}) TO '{path}' {options and f'({options})'}")
        return path

    def split(self, name: str, rows: str, parts: int) -> Path:
        """A folder with a subfolder for each value of the partition key `part`."""
        self.duck.ask(f"COPY (SELECT *, id % {parts} AS part FROM ({rows}) ORDER BY part)"
                      f" TO '{self.folder / name}'"
                      f" (FORMAT {self.ending}, PARTITION_BY part)")
        return self.folder / name

    def case(self, name: str, table: str, files: object, what: str, rest: str = MOST,
             theirs: str = "") -> Case:
        return Case(name, "small" if name == "tiny" else "large",
                    f"SELECT {what} FROM {table} {rest}", self.duck,
                    f"SELECT {theirs or what} FROM '{files}' {rest}")

    def read(self, name: str, path: Path, shape: str = "plain") -> Case:
        return self.case(name, table_at(path), path, greatest(shape))

    def shapes(self) -> Iterator[Case]:
        for shape in ("tiny", *SHAPES):
            yield self.read(shape, self.write(shape, self.rows_of(shape)), shape)

    def nested(self) -> Iterator[Case]:
        path = self.write("nested", self.rows_of("nested"))
        for name, (_, ours, theirs, _) in NESTED_CASES.items():
            if self.ending == "jsonl":
                ours = ours.replace("tags[1]", "(tags->>0)::int8")
            yield self.case(name, table_at(path), path, ours, theirs=theirs)

    def small_files(self, files: int) -> Case:
        count = self.bench.rows(files)
        folder = self.split("many", generate(PLAIN, 20 * count), count)
        for path in list(folder.glob("*/*")):
            path.rename(folder / f"{path.parent.name.partition('=')[2]}.{self.ending}")
            path.parent.rmdir()
        return self.case(f"{count} small files", table_at(folder), folder / f"*.{self.ending}",
                         greatest("plain"))

    def partitioned(self, table: str, folder: Path) -> Iterator[Case]:
        files = folder / f"*/*.{self.ending}"
        yield self.case("partitioned", table, files, greatest("plain"))
        yield self.case("one partition", table, files, greatest("plain"), "WHERE part = 7")


def table_at(path: Path) -> str:
    return f"lake.public.{path.name.partition('.')[0]}"


def greatest(shape: str) -> str:
    return ", ".join(f"max({name})" for name in SHAPES.get(shape, SHAPES["plain"])[0])


def pyarrow(bench: Bench) -> Client:
    return interfaces.shell(bench.lab, "pyarrow",
                            [server_home("arrow") / "bin/python", "-Iu", "-c", ARROW],
                            "{sql}\nprint('{end}')\n")


def parquet(bench: Bench) -> Iterator[Case]:
    lake = Lake(bench, 1_000_000, "parquet")
    bench.serve({"lake": lake.catalog})
    yield from lake.shapes()
    plain = lake.folder / "plain.parquet"
    yield lake.case("one row by an unsorted key", table_at(plain), plain, greatest("plain"),
                    "WHERE name = 'customer 48271'")
    yield from lake.nested()
    for name, options in {"zstd": "COMPRESSION zstd", "gzip": "COMPRESSION gzip",
                          "small row groups": "ROW_GROUP_SIZE 2048",
                          "version 2 encodings": "PARQUET_VERSION v2"}.items():
        yield lake.read(name, lake.write(name.replace(" ", "_"), f"FROM '{plain}'", options))
    path = lake.folder / "arrow.parquet"
    pyarrow(bench).ask(f"pq.write_table(pq.ParquetFile('{plain}').read(), '{path}')")
    yield lake.read("written by pyarrow", path)
    yield lake.small_files(2000)
    folder = lake.split("parts", f"FROM '{plain}'", PARTITIONS)
    yield from lake.partitioned(table_at(folder), folder)


def orc(bench: Bench) -> Iterator[Case]:
    lake, arrow = Lake(bench, 1_000_000, "parquet"), pyarrow(bench)
    bench.serve({"lake": lake.catalog})

    def write(name: str, source: Path, codec: str = "snappy") -> Path:
        path = lake.folder / f"{name}.orc"
        arrow.ask(f"orc.write_table(pq.ParquetFile('{source}').read(), '{path}',"
                  f" compression='{codec}')")
        return path

    def read(name: str, path: Path) -> Case:
        return Case(name, "small" if name == "tiny" else "large",
                    f"SELECT {greatest(name)} FROM {table_at(path)}", arrow, f"greatest('{path}')")

    for shape in ("tiny", *SHAPES):
        yield read(shape, write(shape, lake.write(f"_{shape}", lake.rows_of(shape))))
    yield read("zlib", write("zlib", lake.folder / "_plain.parquet", "zlib"))
    path = write("nested", lake.write("_nested", lake.rows_of("nested")))
    for name, (column, ours, _, part) in NESTED_CASES.items():
        yield Case(name, "large", f"SELECT {ours} FROM {table_at(path)}", arrow,
                   f"greatest('{path}', ['{column}'], lambda column: {part})")


def csv(bench: Bench) -> Iterator[Case]:
    lake = Lake(bench, 300_000, "csv")
    bench.serve({"lake": lake.catalog})
    yield from lake.shapes()
    plain = lake.rows_of("plain")
    yield lake.read("quoted", lake.write("quoted", plain, "FORCE_QUOTE *"))
    yield lake.read("gzip", lake.write("packed", plain, ending="csv.gz"))
    yield lake.small_files(500)


def json(bench: Bench) -> Iterator[Case]:
    lake = Lake(bench, 200_000, "jsonl")
    bench.serve({"lake": lake.catalog})
    yield from lake.shapes()
    yield from lake.nested()


def store(bench: Bench) -> Iterator[Case]:
    lake, location = Lake(bench, 1_000_000, "parquet"), bench.lab.folder("store")
    gateway = bench.serve({
        "lake": lake.catalog,
        "store": {"connector.name": "store", "store.location": location} | UNCACHED})
    for shape in ("tiny", *SHAPES):
        source = table_at(lake.write(shape, lake.rows_of(shape)))
        gateway.run(f"CREATE TABLE store.public.{shape} AS TABLE {source}")
        yield lake.case(shape, f"store.public.{shape}", location / f"public/{shape}/*.parquet",
                        greatest(shape))
    yield Case("loading a table", "large",
               "DROP TABLE IF EXISTS store.public.copy;"
               " CREATE TABLE store.public.copy AS TABLE lake.public.plain;"
               " SELECT count(*) FROM store.public.copy", lake.duck,
               f"COPY (FROM '{lake.folder}/plain.parquet') TO '{lake.folder}/_copy.parquet'"
               " (COMPRESSION zstd)", through=("psql",))


def hive(bench: Bench) -> Iterator[Case]:
    lake, metastore = Lake(bench, 1_000_000, "parquet"), Metastore(bench.lab)
    columns = {"id": "bigint", "few": "bigint", "skewed": "bigint", "ratio": "double",
               "price": "decimal(12,2)", "name": "string", "code": "string", "stamp": "timestamp"}
    bench.serve({"hive": metastore.properties() | UNCACHED})
    for name, rows in {"tiny": TINY_ROWS, "text": bench.rows(300_000)}.items():
        (lake.folder / name).mkdir()
        path = lake.write(f"{name}/0", generate(PLAIN, rows), "HEADER false", "csv")
        metastore.create_table(name, storage(columns, path.parent, serde={"field.delim": ","}))
        case = lake.case(name, f'hive."default".{name}', path, greatest("plain"))
        case.request = case.request.replace(f"'{path}'", f"'{path}' t({', '.join(columns)})")
        yield case
    folder = lake.split("parts", lake.rows_of("plain"), PARTITIONS)
    metastore.create_table("parts", storage(columns, folder, "parquet"), {"part": "bigint"})
    for part in range(PARTITIONS):
        metastore.add_partition("parts", [str(part)],
                                storage(columns, folder / f"part={part}", "parquet"))
    yield from lake.partitioned('hive."default".parts', folder)


GROUPS = {"parquet": parquet, "orc": orc, "csv": csv, "json": json, "store": store, "hive": hive}
