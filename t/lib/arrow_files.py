"""An independent reader and writer of Parquet and ORC, which lib/arrow.py runs.

Each command takes a path, and pickles on standard input and output.  Values that are read come as
to_json would give them.
"""

import datetime
import decimal
import json
import math
import pickle
import random
import sys
import uuid
from pathlib import Path

import pyarrow as pa
import pyarrow.orc as orc
import pyarrow.parquet as pq

ROWS = 5000
# Of a longer file, only so many rows from each end are compared.
END_ROWS = 2500
BLOOMED = ["even", "spiky", "single", "ratio", "code", "day", "moment", "instant"]
EPOCH = datetime.datetime(1970, 1, 1)
PER_SECOND = {"s": 1, "ms": 10**3, "us": 10**6, "ns": 10**9}


def seeded_table():
    rng = random.Random(7)

    def column(kind, make, nulls=0.2):
        return pa.array([None if rng.random() < nulls else make(i) for i in range(ROWS)], kind)

    def exact(digits, scale):
        return decimal.Decimal(f"{rng.randrange(-10**digits + 1, 10**digits)}e-{scale}")

    def word(_):
        return rng.choice(["", "oslo", "Åland", "a much longer name than twelve", "kiel"])

    def some(make):
        return lambda i: [None if rng.random() < 0.1 else make(i) for _ in range(rng.randrange(4))]

    return pa.table({
        "id": column(pa.int64(), lambda i: i, 0),
        "even": column(pa.int64(), lambda i: 2 * rng.randrange(-10**9, 10**9), 0),
        "tiny": column(pa.int8(), lambda i: rng.randrange(-128, 128)),
        "spiky": column(pa.int32(), lambda i: rng.randrange(2**30 if i % 97 == 0 else 100), 0),
        "huge": column(pa.int64(), lambda i: rng.randrange(-2**63, 2**63)),
        "late": pa.array([None] * (ROWS // 2) + list(range(ROWS // 2)), pa.int32()),
        "flag": column(pa.bool_(), lambda i: rng.random() < 0.5),
        "single": column(pa.float32(), lambda i: rng.randrange(1000) / 8),
        "ratio": column(pa.float64(), lambda i: math.nan if i % 500 == 9 else i / 4),
        "price": column(pa.decimal128(12, 2), lambda i: exact(6, 2)),
        "vast": column(pa.decimal128(38, 10), lambda i: exact(rng.choice([5, 38]), 10)),
        "port": column(pa.string(), word),
        "code": column(pa.string(), lambda i: f"code number {i:05}", 0.05),
        "raw": column(pa.binary(), lambda i: rng.randbytes(rng.randrange(20))),
        "day": column(pa.date32(), lambda i: 18000 + i // 10),
        "moment": column(pa.timestamp("us"), lambda i: rng.randrange(-2 * 10**15, 2 * 10**15)),
        "instant": column(pa.timestamp("ms", "UTC"), lambda i: rng.randrange(2 * 10**12)),
        "stamp": column(pa.timestamp("s"), lambda i: 1577836800 + i * 10800, 0),
        "fee": column(pa.decimal128(15, 2), lambda i: exact(rng.choice([2, 15]), 2), 0),
        "stops": column(pa.list_(pa.string()), some(word)),
        "deep": column(pa.struct({"grid": pa.list_(pa.list_(pa.int32())),
                                  "by": pa.map_(pa.int32(), pa.string())}),
                       lambda i: {"grid": some(some(int))(i), "by": [(i, word(i))][:i % 2]}),
        "legs": column(pa.list_(pa.int64()), lambda i: [*range(2500 if i % 900 == 7 else i % 4)]),
        "calls": column(pa.list_(pa.struct({"at": pa.date32(), "load": pa.float64()})),
                        some(lambda i: {"at": 18000 + i, "load": i * 10.0**(i % 30 - 9)})),
    })


def write(folder):
    """Writes one seeded table in many forms, and gives its rows."""
    table = seeded_table()
    small = {"row_group_size": 2200, "data_page_size": 600, "write_batch_size": 170}
    parquet = {
        "plain": {"compression": "none", "use_dictionary": False},
        "indexed": {**small, "write_page_index": True, "write_page_checksum": True,
                    "store_decimal_as_integer": True},
        "overflowing": {**small, "compression": "gzip", "dictionary_pagesize_limit": 2000},
        "second": {**small, "compression": "zstd", "data_page_version": "2.0"},
        "deltas": {**small, "compression": "lz4", "use_dictionary": False, "column_encoding": {
            "id": "DELTA_BINARY_PACKED", "huge": "DELTA_BINARY_PACKED", "flag": "RLE",
            "late": "DELTA_BINARY_PACKED", "code": "DELTA_BYTE_ARRAY", "vast": "DELTA_BYTE_ARRAY",
            "port": "DELTA_LENGTH_BYTE_ARRAY", "ratio": "BYTE_STREAM_SPLIT"}},
        "bloom": {"compression": "brotli", "bloom_filter_options": {
            name: {"ndv": ROWS, "fpp": 0.01} for name in BLOOMED}},
    }
    for name, options in parquet.items():
        pq.write_table(table, folder / f"parquet_{name}.parquet", **options)
    small = {"stripe_size": 1 << 17, "row_index_stride": 500, "compression_block_size": 1 << 16}
    forms = {
        "plain": {"row_index_stride": 500},
        "first": {**small, "file_version": "0.11", "compression": "zlib"},
        "dictionary": {**small, "compression": "snappy", "dictionary_key_size_threshold": 1.0},
        "bloom": {**small, "compression": "zstd", "bloom_filter_columns": [
            table.column_names.index(name) + 1 for name in BLOOMED]},
    }
    for name, options in forms.items():
        orc.write_table(table, folder / f"orc_{name}.orc", **options)
    return read_file(folder / "parquet_plain.parquet")


def write_ages(folder):
    """Writes one table's files as its writers changed over the years."""
    day = datetime.date(2024, 1, 2)
    ages = [{"n": [1], "name": [b"old"], "day": [None], "tag": ["small"]},
            {"n": [2], "name": ["new"], "day": [day], "Tag": ["big"], "tag": ["both"]},
            {"N": [3], "Tag": ["only big"]}]
    for number, columns in enumerate(ages):
        pq.write_table(pa.table(columns), folder / f"{number}.parquet")


def iso(value):
    text = value.isoformat()
    return text.rstrip("0") if "." in text else text


def timestamp(scalar):
    micros = scalar.value * 10**6 // PER_SECOND[scalar.type.unit]
    # Python's years end at 9999, and the calendar repeats every 400.
    cycles, micros = divmod(micros, 146097 * 86400 * 10**6)
    near = EPOCH + datetime.timedelta(microseconds=micros)
    return f"{near.year + 400 * cycles:04}{iso(near)[4:]}" + "+00:00" * bool(scalar.type.tz)


def plain(scalar):
    kind = scalar.type
    if pa.types.is_union(kind):
        return {"tag": scalar.type_code, "value": scalar.value and plain(scalar.value)}
    if not scalar.is_valid:
        return None
    if pa.types.is_map(kind):
        pairs = zip(map(plain, scalar.values.field(0)), map(plain, scalar.values.field(1)))
        return {key if isinstance(key, str) else json.dumps(key): value for key, value in pairs}
    if pa.types.is_list(kind):
        return [plain(item) for item in scalar.values]
    if pa.types.is_struct(kind):
        return {name: plain(item) for name, item in scalar.items()}
    if pa.types.is_timestamp(kind):
        return timestamp(scalar)
    value = scalar.as_py()
    if isinstance(value, bytes):
        return "\\x" + value.hex()
    if isinstance(value, float) and not math.isfinite(value):
        return json.dumps(value)
    if isinstance(value, (datetime.date, datetime.time)):
        return iso(value)
    return str(value) if isinstance(value, uuid.UUID) else value


def read_file(path):
    table = (orc.ORCFile(path).read() if path.suffix == ".orc"
             else pq.ParquetFile(path, coerce_int96_timestamp_unit="us").read())
    count = table.num_rows
    if count > 2 * END_ROWS:
        table = pa.concat_tables([table.slice(0, END_ROWS), table.slice(count - END_ROWS)])
    return count, {name: [plain(item) for item in table[name]] for name in table.column_names}


def read(folder):
    """Gives each file's rows, or why Arrow cannot read it."""
    tables = {}
    for path in sorted([*folder.glob("*.parquet"), *folder.glob("*.orc")]):
        try:
            tables[path.stem] = read_file(path)
        except (pa.ArrowException, OSError) as error:
            tables[path.stem] = str(error)
    return tables


def store(path):
    """Writes a table of the conformance suite."""
    columns, rows = pickle.load(sys.stdin.buffer)
    kinds = {"int": pa.int32(), "bigint": pa.int64(), "text": pa.string(), "bool": pa.bool_(),
             "decimal": pa.decimal128(12, 2), "double": pa.float64(), "date": pa.date32(),
             "timestamp": pa.timestamp("us"), "timestamptz": pa.timestamp("us", "UTC"),
             "binary": pa.binary()}
    table = pa.table({name: pa.array([row[i] for row in rows], kinds[kind])
                      for i, (name, kind) in enumerate(columns.items())})
    pq.write_table(table, path, row_group_size=len(rows) // 4 + 1, write_page_index=True)


def write_deep(folder):
    kind = pa.int32()
    for _ in range(101):
        kind = pa.struct({"a": kind})
    table = pa.table({"deep": pa.array([None], kind)})
    pq.write_table(table, folder / "deep_parquet.parquet", store_schema=False)
    orc.write_table(table, folder / "deep_orc.orc")


def write_structs(folder):
    """Writes structs with NULLs at each depth, and a table whose files differ in their fields."""
    rng = random.Random(5)
    fields = {
        "city": (pa.string(), lambda: rng.choice(["Oslo", "", 'a "long" way\\ from Åland'])),
        "street": (pa.string(), lambda: f"street {rng.randrange(10**rng.randrange(9))}"),
        "zip": (pa.int32(), lambda: rng.randrange(-50, 50)),
        "ratio": (pa.float64(), lambda: rng.choice([-0.0, 1e30, 2.5e-9, math.nan, rng.random()])),
        "price": (pa.decimal128(12, 2), lambda: decimal.Decimal(rng.randrange(9999)) / 100),
        "flag": (pa.bool_(), lambda: rng.random() < 0.5),
        "raw": (pa.binary(), lambda: rng.randbytes(3)),
        "at": (pa.timestamp("us", "UTC"), lambda: rng.randrange(10**15)),
        "tags": (pa.list_(pa.int32()), lambda: [1] * rng.randrange(3)),
        "map": (pa.map_(pa.string(), pa.int32()), lambda: [("zip", rng.randrange(9))]),
    }

    def maybe(value):
        return None if rng.random() < 0.1 else value

    def plain_fields():
        return {name: maybe(make()) for name, (_, make) in fields.items()}

    inner = [(name, kind) for name, (kind, _) in fields.items()]
    rows = [None if 4000 <= i < 6100 else maybe(plain_fields() | {"home": maybe(plain_fields())})
            for i in range(7000)]
    lines = [maybe([maybe({"name": maybe(f"a name that is long {i} {n}"), "price": maybe(i + n),
                           "parts": maybe([maybe(n + m) for m in range(rng.randrange(3))])})
                    for n in range(5000 if i == 77 else rng.randrange(4))])
             for i in range(len(rows))]
    table = pa.table({"id": range(len(rows)), "lines": lines,
                      "s": pa.array(rows, pa.struct([*inner, ("home", pa.struct(inner))]))})
    (folder / "mixed").mkdir()
    pq.write_table(table, folder / "in_parquet.parquet", row_group_size=6500, data_page_size=900,
                   write_batch_size=170, write_page_index=True, dictionary_pagesize_limit=4000)
    orc.write_table(table, folder / "in_orc.orc", dictionary_key_size_threshold=0.5,
                    row_index_stride=500)
    pq.write_table(table.slice(0, 50), folder / "mixed/0.parquet")
    for number, value in enumerate([{"zip": "text", "home": 1}, [{"zip": 1}]], 1):
        pq.write_table(pa.table({"id": [-number], "s": [value]}),
                       folder / f"mixed/{number}.parquet")
    pq.write_table(pa.table({"id": [-3]}), folder / "mixed/3.parquet")
    (folder / "mixed/4.jsonl").write_text('{"id": -4, "s": {"zip": 7, "home": {"city": "Rome"}}}\n')


def write_one_group(folder):
    """Writes one row group of many pages, which is large enough for several readers."""
    rng, rows = random.Random(9), range(150_000)
    table = pa.table({
        "id": rows,
        "noise": [rng.randbytes(24).hex() for _ in rows],
        "rare": [rng.random() if rng.random() < 0.1 else None for _ in rows],
        "s": [{"few": i % 7} for i in rows],
    })
    pq.write_table(table, folder / "one.parquet", use_dictionary=["s.few"], data_page_size=20_000,
                   write_page_index=True)


if __name__ == "__main__":
    command = {"write": write, "read": read, "store": store, "ages": write_ages,
               "deep": write_deep, "structs": write_structs,
               "one_group": write_one_group}[sys.argv[1]]
    pickle.dump(command(Path(sys.argv[2])), sys.stdout.buffer, 4)
