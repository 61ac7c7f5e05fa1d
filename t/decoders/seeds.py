"""Writes a target's first samples: seeds.py TARGET FOLDER.  Parquet and ORC have none here."""

import re
import struct
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))
from lib import sqlfile, wire  # noqa: E402
from lib.lab import ROOT  # noqa: E402
from test_text_files import SAME_TABLE  # noqa: E402

SCHEMA = re.compile(r"\b(pg\.public|mysql\.test|sqlite\.main)\.")
VALUES = [b"-12.50", b"true", b'"2024-02-29 12:30:45.123+01"', b'{"a": [1, null]}', b"[1, 2]"]


def statements():
    texts = {SCHEMA.sub("", statement.sql).encode() for path in ROOT.glob("t/sql/*/*.sql")
             for statement in sqlfile.parse(path.read_text())}
    return sorted(texts)[::4]


def conversations():
    start = wire.startup(user="ada", database="shop", options="-c client_encoding=LATIN1")
    select = "SELECT id, name, $1::numeric FROM items"
    talks = [
        wire.query("BEGIN; DECLARE c SCROLL CURSOR FOR TABLE items; FETCH 1 c; ROLLBACK"),
        wire.query("COPY items TO STDOUT (FORMAT csv, HEADER); SET TimeZone = 'CET'; SHOW ALL"),
        *(wire.query("CREATE TEMP TABLE t (n int, s text, d numeric[]);"
                     f"COPY t FROM STDIN (FORMAT {form}); DELETE FROM t WHERE n = 2; TABLE t")
          + wire.message("d", rows) + wire.message("c", b"")
          for form, rows in [("text", b"1\ta\\n\t\\N\n"), ("csv", b'2,"a""",{1.5}\r\n'),
                             ("binary", b"PGCOPY\n\xff\r\n" + bytes(9) + b"\0\3" + b"\xff" * 14)]),
        wire.parse(select, "s") + wire.describe("S", "s") + wire.bind([b"1.5"], "s", "p")
        + wire.execute("p", 1) + wire.FLUSH + wire.execute("p") + wire.close("P", "p") + wire.SYNC,
        *(wire.parse("SELECT $1", types=[oid]) + wire.bind([bytes(size)], formats=[1], results=[1])
          + wire.describe("P") + wire.execute() + wire.SYNC
          for oid, size in [(23, 4), (1700, 8), (1007, 12), (1186, 16), (3802, 2), (2249, 4)])]
    first = b"n,,n=,r=nonce"
    password = wire.message("p", wire.string("SCRAM-SHA-256") + struct.pack("!I", len(first))
                            + first)
    return [*(b"\x28" + start + talk for talk in talks),
            b"\x01" + start + password + wire.message("p", b"c=biws,r=nonce,p=AAAA"),
            b"\x00" + wire.message("", struct.pack("!HH", 1234, 5679)) + start]


def settings():
    """The examples, also with the keys that they leave as comments."""
    texts = [path.read_bytes() for path in ROOT.glob("etc/**/*")
             if ".properties" in path.name or path.suffix == ".sql"]
    texts = [re.sub(rb"\$\{ENV:\w+\}|(?m:^# .*\n)", b"", text) for text in texts]
    return texts + [re.sub(rb"(?m)^(#|-- )", b"", text) for text in texts]


def replies():
    """In the order of the decoders in reply.c."""
    def forms(value):
        field = b"\x02a\0" + struct.pack("<I", len(value) + 1) + value + b"\0\0"
        key = struct.pack("!H", 1) + b"r\x01fq" + bytes(8) + b"\x04"
        cell = struct.pack("!II", len(key), len(value)) + key + value
        return [struct.pack("!HI", 1, len(value)) + value, bytes([0, 0, len(value)]) + value,
                b"[[" + value + b"]]", value.strip(b'"'), value,
                struct.pack("<I", len(field) + 4) + field, struct.pack("!I", len(cell)) + cell]
    return [bytes([decoder, kind, 0xfe]) + form for value in VALUES
            for decoder, form in enumerate(forms(value)) for kind in [*range(16), 0x82, 0x87]]


def texts(ending):
    return [data.encode() if isinstance(data, str) else data
            for name, data in SAME_TABLE.items() if f".{name}".endswith(f".{ending}")]


SEEDS = {"statement": statements, "wire": conversations, "config": settings, "reply": replies}

if __name__ == "__main__":
    target, folder = sys.argv[1:]
    for number, sample in enumerate(SEEDS[target]() if target in SEEDS else texts(target)):
        Path(folder, f"seed-{number}").write_bytes(sample)
