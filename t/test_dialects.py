"""
Proves each row of the dialect tables on a real server: every signature that the row covers is run
on every kind of column that reads as its types, and must be pushed and give PostgreSQL's answer.
"""

import itertools
import random
import re
import subprocess
from collections import defaultdict
from dataclasses import dataclass

import pytest

from fuzz import tables
from fuzz.columns import KINDS, STRICT_KINDS, same
from fuzz.expressions import CASTS, PATTERNS
from lib.answers import ask, difference, quoted
from lib.gateway import Gateway
from lib.lab import FERRYQL
from lib.sources import SQLite

SCHEMA = "dialects"
ROWS = 60
# Each kind's first values are tame, so in these rows nothing overflows.
TAME_ROWS = "id IN (1, 2)"
PG_ONLY = [
    same("time", ["00:00:00", "12:30:00.5", "23:59:59.999999", "24:00:00"]),
    same("interval", ["0", "1 day", "-1 mon +2 days 03:00:00.25", "100 years"]),
    same("uuid", [f"{digit * 8}-0000-4000-8000-00000000000a" for digit in "0f8"]),
    same("jsonb", ['{"a": [1, 2.50], "A": null}', '["a", "é"]', '"a"', "1", '{"a": "it\'s \\\\"}']),
]
SOURCE_KINDS = {"pg": KINDS["pg"] + PG_ONLY, "mysql": KINDS["mysql"], "sqlite": STRICT_KINDS}
# SQLite has no column of these types that it could work on.
STAND_INS = {"bool": ["(id % 3 = 0)"], "int2": ["7::int2"], "int4": ["length(a2)"],
             "varchar": ["a2::varchar"]}
EXTRA_CONSTANTS = {"int4": ["1", "2", "0", "-3", "2147483647"], "text": PATTERNS}
# Just past what some kind of column can hold.
MISFITS = {
    "int": ["-129", "256", "-32769", "-2147483649", "2147483648", "4294967296", "70"],
    "numeric": ["-1", "18446744073709551616", "0.104", "0.096", "99999999.994", "1e20", "-0.011"],
    "float": ["0.7", "1.00000011", "3.5e38", "-3.5e38"],
    "text": ["it's" + " " * 20 + "a", "a\t", "a ", "🍵", "ab" * 15, "2"],
    "date": [],
    "timestamp": ["2020-02-29 00:00:00.000001"],
    "timestamptz": ["1970-01-01", "1969-12-31", "2038-01-19 03:14:08", "0001-01-01", "9999-12-31"],
    "bytea": ["\\x61" + "00" * 12],
}
MODIFIERS = {"numeric": "(12,1)", "varchar": "(1)"}


@dataclass
class Signature:
    kind: str
    name: str
    field: str
    template: str
    types: list


def rows_of_dialect(source):
    listing = subprocess.run([FERRYQL.parent / "t/unit/dialect_tables", "--list"], check=True,
                             capture_output=True, text=True).stdout
    rows = defaultdict(list)
    for line in listing.splitlines():
        if line.startswith(f"{source}\t"):
            _, row, kind, name, field, template, *types = line.split("\t")
            rows[row].append(Signature(kind, name, field, template, types))
    return rows.values()


def wide_table(source):
    """Columns a0, b0, a1, b1, ...: two of each kind, with their values in different orders."""
    rng = random.Random(source)
    columns, cells = [tables.Column("id", tables.INTEGER_KEYS[source], True)], []
    for number, kind in enumerate(SOURCE_KINDS[source]):
        values = [*kind.values, None]
        columns += [tables.Column(f"{prefix}{number}", kind) for prefix in "ab"]
        cells.append(list(itertools.islice(itertools.cycle(values), ROWS)))
        cells.append([kind.values[1]] * 3 + rng.choices(values, k=ROWS - 3))
    rows = [[str(number), *row] for number, row in enumerate(zip(*cells))]
    return tables.Table(source, f"wide_{source}", columns, rows, strict=source == "sqlite",
                        indexes=[[column.name] for column in columns[1::2]
                                 if column.kind.indexable])


@pytest.fixture(scope="module")
def servers(lab, pg, mysql, reference):
    sources = {"pg": pg, "mysql": mysql, "sqlite": SQLite(lab.folder("sqlite") / "dialects.db")}
    tables.create(list(map(wide_table, sources)), sources, reference, SCHEMA)
    with Gateway(lab, sources) as gateway, gateway.connect() as ours, \
            reference.connect(options=f"-c search_path={SCHEMA}") as theirs:
        ours.execute(tables.search_path(SCHEMA))
        ours.execute("SET disabled_rules = 'keep_cheaper_work'")
        yield ours, theirs
    tables.drop(sources, reference, SCHEMA)


def reads_as(kind, pg_type):
    base = kind.reads_as.split("(")[0]
    return pg_type in ("any", base) or (pg_type, base) == ("text", "varchar")


def columns(source, pg_type, prefix):
    found = [f"{prefix}{number}" for number, kind in enumerate(SOURCE_KINDS[source])
             if reads_as(kind, pg_type)]
    return found or STAND_INS.get(pg_type, [])


def constants(pg_type):
    kind = next(kind for kind in SOURCE_KINDS["pg"] if reads_as(kind, pg_type))
    return [f"{quoted(value)}::{pg_type}"
            for value in EXTRA_CONSTANTS.get(pg_type, []) + kind.values]


def argument_lists(source, signature, rng):
    """Each kind of column comes first once; opposite it stand columns, and all the constants."""
    first, *others = signature.types or [None]
    if signature.field or signature.name.startswith("date_"):
        return [[quoted(signature.field or "month"), c] for c in columns(source, others[0], "a")]
    if first is None or signature.name == "ntile":
        return [["3"] if first else []]
    leading = columns(source, first, "a")
    if not others or signature.kind == "cast":
        return [[column] for column in leading]
    opposite = [[*columns(source, other, "b"), *constants(other)] for other in others]
    count = max(len(leading), len(opposite[0]) if leading else 0)
    return [[leading[i % len(leading)], opposite[0][i % len(opposite[0])],
             *(rng.choice(more) for more in opposite[1:])] for i in range(count)]


def expressions(signature, args):
    name = signature.name
    if signature.kind == "cast":
        target = signature.types[1]
        modifiers = {"", MODIFIERS.get(target, "") if name else ""}
        return [f"{args[0]}::{target}{modifier}" for modifier in sorted(modifiers)]
    if signature.kind == "type":
        return [f"{args[0]} {operator} {args[1]}" for operator in sorted({"=", name})]
    if not name[0].isalpha():
        return [f"{args[0]} {name} {args[1]}" if len(args) == 2 else f"{name} {args[0]}"]
    call = f'"{name}"({", ".join(args) or ("*" if signature.kind == "aggregate" else "")})'
    over = " OVER (PARTITION BY id % 2 ORDER BY id)" if signature.kind == "window" else ""
    return [call + over]


def query(signature, expression, table, where):
    if signature.kind == "superset":
        test = f"{expression} >= 'a'" if signature.name.isalpha() else expression
        return f"SELECT id FROM {table} WHERE {test} AND {where}"
    key = "" if signature.kind == "aggregate" else "id, "
    return f"SELECT {key}{expression} FROM {table} WHERE {where}"


def is_pushed(ours, signature, sql):
    """The source has all the work but a second check, and in the row's own words."""
    plan = "\n".join(row[0] for row in ask(ours, f"EXPLAIN {sql}").rows)
    words = re.findall(r"\w{2,}", signature.template)
    steps = [line for line in plan.splitlines() if "rows=" in line]
    whole = "checked again" in plan if signature.kind == "superset" else len(steps) == 1
    return whole and all(word in plan for word in ["SELECT", *words])


def prove(servers, source, signature):
    """Yields what was wrong, or None, for each query that was pushed and gave rows."""
    ours, theirs = servers
    for args in argument_lists(source, signature, random.Random(signature.name)):
        for expression in expressions(signature, args):
            for where in ("true", TAME_ROWS):
                sql = query(signature, expression, f"wide_{source}", where)
                if not is_pushed(ours, signature, sql):
                    break
                expected = ask(theirs, sql)
                wrong = difference(expected, ask(ours, sql), ordered=False)
                if wrong or not expected.sqlstate:
                    yield wrong and f"{sql}: {wrong}"
                    break


@pytest.mark.parametrize("source", SOURCE_KINDS)
def test_every_row(source, servers):
    faults = []
    for row in rows_of_dialect(source):
        results = [result for signature in row for result in prove(servers, source, signature)]
        faults += filter(None, results if results else [f"never pushed: {row[0]}"])
    assert not faults, f"{len(faults)} faults:\n" + "\n".join(faults[:40])


def filters_at_edges(column, kind):
    cast = CASTS.get(kind.family, kind.family)
    usual = f"{quoted(kind.values[1])}::{cast}"
    for value in MISFITS[kind.family]:
        edge = f"{quoted(value)}::{cast}"
        yield from (f"{column} {operator} {edge}" for operator in ["=", "<>", "<", "<=", ">", ">="])
        yield from (f"{column} {operator} ({edge}, {usual})" for operator in ["IN", "NOT IN"])
        yield f"{column} IN ({edge}, {edge})"
        yield f"{column} IS NOT DISTINCT FROM {edge}"
    if kind.family == "text":
        yield from (f"{column} LIKE {quoted(start + '%')}" for start in ["a", "a ", " ", "Z", "1"])


def test_indexes_with_constants_that_the_column_cannot_hold(servers):
    """MySQL fits a constant to the column before it looks in an index."""
    ours, theirs = servers
    queries = [f"SELECT id FROM wide_mysql WHERE {test}"
               for number, kind in enumerate(SOURCE_KINDS["mysql"])
               for test in filters_at_edges(f"a{number}", kind)]
    # A row that is found by its key is a constant too.
    queries += [f"SELECT a.id FROM wide_mysql a JOIN wide_mysql b ON a.a{number} = b.a{other}"
                f" WHERE b.id = {row}" for row in range(10)
                for number, kind in enumerate(SOURCE_KINDS["mysql"])
                for other, other_kind in enumerate(SOURCE_KINDS["mysql"])
                if kind.family == other_kind.family != "text" and number != other]
    faults = [f"{sql}: {wrong}" for sql in queries
              if (wrong := difference(ask(theirs, sql), ask(ours, sql), ordered=False))]
    assert not faults, f"{len(faults)} faults:\n" + "\n".join(faults[:40])
