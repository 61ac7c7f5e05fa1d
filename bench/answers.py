"""Compares the answers of engines that print and round differently."""
from __future__ import annotations

import re
from contextlib import closing
from decimal import Decimal, InvalidOperation
from typing import Any

from clients import DuckClient, Rows
from stack import Stack


def cell(value: Any) -> Decimal | str:
    try:
        number = Decimal(str(value))
        return number if number.is_finite() else str(value)
    except InvalidOperation:
        return str(value)


def same_cell(got: Decimal | str, want: Decimal | str) -> bool:
    """Engines round avg() and division differently: allow rounding at the digits given (2+)."""
    if isinstance(got, str) or isinstance(want, str):
        return got == want
    half_unit = Decimal(5).scaleb(min(int(got.as_tuple().exponent), -2) - 1)
    return abs(got - want) <= max(half_unit, abs(want) * Decimal("1e-12"))


def difference(sql: str, rows: Rows, names: list[str], expected: Rows) -> str | None:
    """None if the ORDER BY columns agree in order and the rows agree in any order."""
    if len(rows) != len(expected):
        return f"{len(rows)} rows, expected {len(expected)}"
    got, want = ([[cell(v) for v in row] for row in side] for side in (rows, expected))
    order = [names.index(w) for w in re.findall(r"\w+", sql.partition("ORDER BY")[2]) if w in names]
    pairs = [([a[i] for i in order], [b[i] for i in order]) for a, b in zip(got, want)]

    def ordered(side: Rows) -> Rows:
        return sorted(side, key=lambda row: [(isinstance(v, str), v) for v in row])

    for a, b in pairs + list(zip(ordered(got), ordered(want))):
        if len(a) != len(b) or not all(map(same_cell, a, b)):
            return f"{'|'.join(map(str, a))}, expected {'|'.join(map(str, b))}"
    return None


def verdicts(stack: Stack, answers: list[tuple[str, Rows]]) -> list[str]:
    """Checks (query, rows) pairs against DuckDB on the Parquet files."""
    with closing(DuckClient(stack, 600).with_tpch(stack)) as reference:
        expected = {sql: (reference.query(sql), reference.names) for sql in dict(answers)}
    found = (difference(sql, rows, expected[sql][1], expected[sql][0]) for sql, rows in answers)
    return [f"WRONG: {text}" if text else "ok" for text in found]
