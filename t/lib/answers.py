"""Asks a server over the wire, and tells whether two answers are the same."""

import math
import select
from collections import Counter
from dataclasses import dataclass, field

import psycopg
from psycopg.pq import DiagnosticField, ExecStatus

ANSWER_SECONDS = 60
# By type oid.  The order of a parallel sum changes a float's last digits.
TOLERANCE = {700: 1e-5, 701: 1e-12}


@dataclass
class Answer:
    """Values are in the text form that the server sent."""

    names: list = field(default_factory=list)
    types: list = field(default_factory=list)
    rows: list = field(default_factory=list)
    sqlstate: str = ""
    message: str = ""


def quoted(text):
    return "'" + text.replace("'", "''") + "'"


def decode(value):
    return None if value is None else value.decode(errors="backslashreplace")


def last_result(pgconn):
    last = None
    while True:
        while pgconn.is_busy():
            if not select.select([pgconn.socket], [], [], ANSWER_SECONDS)[0]:
                raise psycopg.OperationalError(f"no answer in {ANSWER_SECONDS} seconds")
            pgconn.consume_input()
        result = pgconn.get_result()
        if result is None:
            return last
        last = result


def ask(connection, sql):
    """Raises psycopg.OperationalError if the server goes away or stays silent."""
    connection.pgconn.send_query(sql.encode())
    while connection.pgconn.flush():
        select.select([], [connection.pgconn.socket], [], ANSWER_SECONDS)
    result = last_result(connection.pgconn)
    if result.status == ExecStatus.FATAL_ERROR:
        sqlstate = result.error_field(DiagnosticField.SQLSTATE)
        if not sqlstate:
            raise psycopg.OperationalError(decode(result.error_message))
        return Answer(sqlstate=decode(sqlstate), message=decode(result.error_message).strip())
    columns = range(result.nfields)
    return Answer([decode(result.fname(c)) for c in columns], [result.ftype(c) for c in columns],
                  [tuple(decode(result.get_value(r, c)) for c in columns)
                   for r in range(result.ntuples)])


def same_value(oid, a, b):
    if a == b or a is None or b is None or oid not in TOLERANCE:
        return a == b
    # One number spelt in two ways is a fault.
    return float(a) != float(b) and math.isclose(float(a), float(b), rel_tol=TOLERANCE[oid])


def first_mismatch(types, expected, got):
    for position, pair in enumerate(zip(expected, got)):
        if pair[0] != pair[1] and not all(map(same_value, types, *pair)):
            return position
    return None if len(expected) == len(got) else min(len(expected), len(got))


def unmatched(types, rows, others):
    """The rows that `others` lacks, in an order that a float's last digits hardly change."""
    def key(row):
        exact = [repr(v) for oid, v in zip(types, row) if oid not in TOLERANCE]
        return exact, [f"{float(v):.4e}" for oid, v in zip(types, row) if oid in TOLERANCE and v]
    return sorted((Counter(rows) - Counter(others)).elements(), key=key)


def difference(expected, got, ordered):
    """What is wrong with `got`, or None."""
    if expected.sqlstate != got.sqlstate:
        return "expected {}, got {}".format(*(
            f"{a.sqlstate} {a.message}" if a.sqlstate else f"rows {a.rows[:3]}"
            for a in (expected, got)))
    if (expected.names, expected.types) != (got.names, got.types):
        return "expected columns {}, got {}".format(*(
            list(zip(a.names, a.types)) for a in (expected, got)))
    types, wanted, rows = expected.types, expected.rows, got.rows
    if not ordered:
        wanted, rows = unmatched(types, wanted, rows), unmatched(types, rows, wanted)
    at = first_mismatch(types, wanted, rows)
    if at is None:
        return None
    return (f"{len(got.rows)} rows for {len(expected.rows)}; "
            + (f"from row {at + 1} on" if ordered else "in any order")
            + f"\n      expected {wanted[at:at + 3]}\n      got      {rows[at:at + 3]}")
