#!/usr/bin/python3
"""Prints docs/functions.md.  The argument is the program built from t/unit/function_table.c."""
from __future__ import annotations

import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

INTRODUCTION = """\
# Functions and operators

Each works as [PostgreSQL 15's](https://www.postgresql.org/docs/15/functions.html) of the same name.
Those marked † come from Presto. The limits and differences are in
[Numbers and strings](numbers-strings.md), [Dates, arrays and JSON](dates-arrays-json.md) and
[Aggregates and windows](aggregates-windows.md). `SHOW FUNCTIONS` also lists those that describe the
session and the catalogs.

`tools/function_reference.py` writes this page from the function table."""


@dataclass
class Row:
    title: str
    name: str
    kind: str
    flags: list[str]
    result: str
    args: list[str]

    @property
    def is_operator(self) -> bool:
        return not self.name[0].isalpha()

    @property
    def signature(self) -> str:
        return f"{self.name}({', '.join(self.args)})"

    @property
    def form(self) -> str:
        args = ", ".join(self.args + ["…"] * ("variadic" in self.flags))
        return f"({args}) → {'rows of ' * (self.kind == 'set')}{self.result}"


def read_rows(lister: Path) -> list[Row]:
    lines = subprocess.check_output([lister, "--list"], text=True).splitlines()
    return [Row(title, name, kind, flags.split(), result, args)
            for title, name, kind, flags, result, *args in (line.split("\t") for line in lines)]


def print_section(title: str, rows: list[Row]) -> None:
    print(f"\n## {title}\n| Name | Arguments and result |\n|---|---|")
    for name in dict.fromkeys(row.name for row in rows):
        named = [row for row in rows if row.name == name]
        cell = "`{}`".format(name.replace("|", "\\|")) + " †" * ("extension" in named[0].flags)
        print(f"| {cell} | {'<br>'.join(row.form for row in named)} |")


def main() -> None:
    rows = [row for row in read_rows(Path(sys.argv[1]).absolute()) if "internal" not in row.flags]
    print(INTRODUCTION)
    for title in dict.fromkeys(row.title for row in rows):
        print_section(title, [row for row in rows if row.title == title])


if __name__ == "__main__":
    main()
