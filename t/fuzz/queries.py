"""Random queries whose answer, as a set of rows or in its stated order, is fully determined."""

import re
from dataclasses import dataclass, replace

from fuzz.choices import Node, part
from fuzz.columns import ZERO_DATES
from fuzz.expressions import CASTS, COMPARISONS, Expressions, Value

JOINS = ["JOIN", "JOIN", "JOIN", "LEFT JOIN", "LEFT JOIN", "RIGHT JOIN", "FULL JOIN"]
SET_OPERATIONS = ["UNION ALL", "UNION ALL", "UNION", "INTERSECT", "EXCEPT", "INTERSECT ALL",
                  "EXCEPT ALL"]
DIRECTIONS = ["", "", " DESC", " NULLS FIRST", " DESC NULLS LAST"]
# Rows that tie are in each other's frames, so that their order does not matter.
FRAMES = ["", " RANGE BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING",
          " GROUPS BETWEEN 1 PRECEDING AND 1 FOLLOWING", " GROUPS 2 PRECEDING EXCLUDE GROUP",
          " RANGE UNBOUNDED PRECEDING EXCLUDE TIES"]
# These need an order in which only equal rows tie.
ROW_FRAMES = ["", " ROWS 2 PRECEDING", " ROWS BETWEEN 1 FOLLOWING AND UNBOUNDED FOLLOWING",
              " ROWS BETWEEN 1 PRECEDING AND 1 FOLLOWING EXCLUDE CURRENT ROW"]
RANGE_OFFSETS = {"int": "2", "numeric": "1.5", "date": "interval '2 days'",
                 "timestamp": "interval '1 day'"}
POSITIONAL = ["lag({})", "lead({}, 2)", "first_value({})", "last_value({})", "nth_value({}, 2)"]
GROUPINGS = ["{all}"] * 7 + ["ROLLUP ({all})", "CUBE ({all})",
                             "GROUPING SETS (({all}), ({last}), ())"]
# Once PostgreSQL 15 has folded a key to a constant, it fails to make it NULL in a grouping set.
FOLDABLE = re.compile("coalesce|CASE|NULL| AND | OR | IN |BETWEEN")
# Each gives a value of the family, and its number.
TABLE_FUNCTIONS = [
    ("int", "generate_series(1, ({int} % 4)::int) WITH ORDINALITY"),
    ("text", "unnest(ARRAY[{text}, {text}]) WITH ORDINALITY"),
    ("text", "unnest(string_to_array({text}, 'a')) WITH ORDINALITY"),
]
MAX_TABLES = 6


@dataclass
class Case:
    sql: str
    ordered: bool
    may_raise: bool
    tree: Node


def commas(values):
    return ", ".join(value.sql for value in values)


def total_order(scope):
    """Keys under which only rows that print alike tie."""
    keyed = {value.sql.split(".")[0] for value in scope if value.sql.endswith(".id")}
    return [value.sql + ("" if value.steady else "::text") for value in scope
            if value.sql.endswith(".id") or value.sql.split(".")[0] not in keyed]


def columns_of(table):
    return [Value(column.name, column.kind.family, column.kind.reads_as != "numeric",
                  tuple(row[at] for row in table.rows[:6]
                        if row[at] not in (None, *ZERO_DATES) and len(row[at]) < 100))
            for at, column in enumerate(table.columns)]


class Queries(Expressions):
    """Methods that make a query take the families of its columns, or None to choose them."""

    def __init__(self, tables, rng=None, script=None):
        super().__init__(rng, script)
        self.tables = tables
        self.shared = []  # the name and columns of each WITH query
        self.aliases = 0
        self.table_count = 0

    def named(self, sql, columns):
        self.aliases += 1
        alias = f"r{self.aliases}"
        return f"{sql} {alias}", [replace(c, sql=f"{alias}.{c.sql}") for c in columns]

    @part
    def relation(self, outer, depth):
        form = self.below(20) if depth > 0 and self.table_count < MAX_TABLES else 0
        self.table_count += 1
        if self.shared and self.chance(50):
            return self.named(*self.pick(self.shared))
        if form < 16:
            table = self.pick(self.tables)
            return self.named(table.name, columns_of(table))
        if form < 19:
            sql, columns, _ = self.query(outer, None, depth - 1)
            return self.named(f"({sql})", columns)
        rows = self.several(lambda: f"({commas(map(self.constant, ['int', 'text']))})", 1, 4)
        return self.named(f"(VALUES {', '.join(rows)})",
                          [Value("column1", "int"), Value("column2", "text")])

    @part
    def link(self, left, right, operators=("=",)):
        """A comparison of a column of each side."""
        pairs = [(a, b) for a in left for b in right if a.family == b.family]
        if not pairs:
            return "true"
        matching = [(a, b) for a, b in pairs if set(a.held) & set(b.held)]
        a, b = self.pick(matching if matching and not self.chance(20) else pairs)
        return f"{a.sql} {self.pick(operators)} {b.sql}"

    @part
    def lateral(self, scope, depth):
        if self.chance(25):
            family, form = self.pick(TABLE_FUNCTIONS)
            sql, columns = self.named(self.filled(form, scope, 0),
                                      [Value("v", family), Value("n", "int")])
            return f"{sql} (v, n)", columns
        inner, columns, _ = self.query(scope, None, depth - 1)
        return self.named(f"LATERAL ({inner})", columns)

    @part
    def join(self, sql, scope, outer, depth):
        kind = self.pick(JOINS)
        if kind in ("JOIN", "LEFT JOIN") and depth > 0 and self.chance(12):
            other, added = self.lateral(scope + outer, depth)
            test = self.condition(scope + added, 0) if self.chance(25) else "true"
            return f"{sql} {kind} {other} ON {test}", scope + added
        other, added = self.relation(outer, depth)
        if all(sum(v.sql.endswith(".id") for v in side) == 1 for side in (scope, added)) \
                and self.chance(8):
            return f"{sql} {kind} {other} USING (id)", scope + added
        loose = kind != "FULL JOIN" and self.chance(15)
        tests = [self.link(scope, added, COMPARISONS if loose else ["="])]
        if self.chance(15):
            tests.append(self.link(scope, added))
        if self.chance(25):
            # The gateway refuses a subquery that reads both sides of a full join.
            if kind == "FULL JOIN" and self.chance(50):
                tests.append(self.condition(self.pick([scope, added]) + outer, min(depth, 1)))
            else:
                tests.append(self.condition(scope + added + outer,
                                            0 if kind == "FULL JOIN" else min(depth, 1)))
        return f"{sql} {kind} {other} ON {' AND '.join(tests)}", scope + added

    @part
    def source(self, outer, depth):
        """FROM and WHERE, and the columns that they give."""
        sql, scope = self.relation(outer, depth)
        for _ in range(self.pick([0, 0, 1, 1, 1, 2, 3] if depth > 1 else [0, 0, 0, 1])):
            if self.table_count < MAX_TABLES:
                sql, scope = self.join(sql, scope, outer, depth)
        tests = [self.condition(scope + outer, depth)
                 for _ in range(self.pick([0, 0, 0, 1, 1, 1, 2]))]
        if outer and self.chance(75):
            tests.append(self.link(scope, outer, COMPARISONS if self.chance(20) else ["="]))
        return f"FROM {sql}" + (f" WHERE {' AND '.join(tests)}" if tests else ""), scope

    def argument(self, scope, family):
        return self.steady(scope, family, 1).sql

    @part
    def aggregate(self, scope, family, window=False):
        distinct = "DISTINCT " if not window and self.chance(15) else ""
        form = self.below(4)
        if family == "int" and form < 3:
            counted = distinct + self.argument(scope, self.family_in(scope)) if form else "*"
            sql = f"count({counted})"
        elif family == "numeric" and form < 3:
            argument = self.argument(scope, "numeric" if form else "int")
            argument += "" if form else "::int8"
            sql = f"{self.pick(['sum', 'sum', 'avg'])}({distinct}{argument})"
        elif family == "text" and form == 3 and not window:
            text = self.argument(scope, family)
            sql = f"string_agg({distinct}{text}, ',' ORDER BY {text})"
        elif form == 3 and not window and self.chance(40):
            sql = (f"{self.pick(['mode()', 'percentile_disc(0.5)'])} WITHIN GROUP"
                   f" (ORDER BY {self.argument(scope, family)})")
        elif family == "bytea":
            return self.constant(family)
        else:
            names = ["bool_and", "bool_or"] if family == "bool" else ["min", "max"]
            sql = f"{self.pick(names)}({self.argument(scope, family)})"
        if self.chance(12):
            sql += f" FILTER (WHERE {self.condition(scope, 0)})"
        return Value(sql, family, steady=not sql.startswith("avg"))

    @part
    def window(self, scope, family):
        if family == "bytea":
            return self.constant(family)
        partition = f"PARTITION BY {self.pick(scope).sql} " if self.chance(60) else ""
        key = self.pick(scope)
        order, frames = f"ORDER BY {key.sql}{self.pick(DIRECTIONS)}", FRAMES
        by_row = self.chance(40)
        if by_row:
            order, frames = ", ".join([order, *total_order(scope)]), ROW_FRAMES
        elif key.family in RANGE_OFFSETS and self.chance(30):
            self.may_raise = True
            frames = [f" RANGE BETWEEN {RANGE_OFFSETS[key.family]} PRECEDING AND CURRENT ROW"]
        if family == "int" and self.chance(50):
            ranks = ["row_number()", "ntile(3)"] if by_row else ["rank()", "dense_rank()"]
            call = Value(self.pick(ranks), family)
        elif by_row and self.chance(60):
            call = Value(self.pick(POSITIONAL).format(self.argument(scope, family)), family)
        else:
            call = self.aggregate(scope, family, window=True)
        return replace(call, sql=f"{call.sql} OVER ({partition}{order}{self.pick(frames)})")

    def grouping(self, scope, families):
        """GROUP BY and HAVING, and the values that can be selected."""
        keys = self.several(lambda: self.steady(scope, self.pick(scope).family, 1), 0, 2)
        keys = [key for key in keys if any(column.sql in key.sql for column in scope)
                and "SELECT" not in key.sql]
        wanted = families or self.several(lambda: self.family_in(scope), 1, 3)
        values = keys + [self.aggregate(scope, family) for family in wanted]
        form = self.pick(GROUPINGS) if keys else ""
        if any(FOLDABLE.search(key.sql) for key in keys):
            form = GROUPINGS[0]
        sql = form and f" GROUP BY {form.format(all=commas(keys), last=keys[-1].sql)}"
        if "(" in form and self.chance(40):
            values.append(Value(f"grouping({commas(keys)})", "int"))
        if self.chance(25):
            sql += f" HAVING {self.condition(values, 0)}"
        if self.chance(8):
            order = f"{self.pick(values).sql}{self.pick(DIRECTIONS)}"
            values.append(Value(f"rank() OVER (ORDER BY {order})", "int"))
        return sql, values

    @part
    def select(self, outer, families, depth, merged=False, sorted_=False):
        source, scope = self.source(outer, depth)
        form = self.below(20)
        if 11 <= form < 17:
            grouping, values = self.grouping(scope, families)
            if families:
                values = [self.value(values, family, 0) for family in families]
            source += grouping
        else:
            families = families or self.several(lambda: self.family_in(scope), 1, 4)
            values = [self.value(scope + outer, family, min(depth, 2)) for family in families]
            if form in (17, 18):
                values[-1] = self.window(scope, families[-1])
            elif families[-1] in ("int", "text") and self.chance(4):
                values[-1] = Value(f"unnest(ARRAY[{values[-1].sql}, NULL])", families[-1])
        if merged or sorted_ or form == 19:
            values = [value.steadied(merged) for value in values]
        columns = [Value(f"v{i}", v.family, v.steady) for i, v in enumerate(values, 1)]
        listed = ", ".join(f"{v.sql} AS {c.sql}" for v, c in zip(values, columns))
        return f"SELECT {'DISTINCT ' if form == 19 else ''}{listed} {source}", columns

    @part
    def query(self, outer, families, depth):
        """The text, the columns, and whether the rows are sorted."""
        combined = depth > 0 and self.chance(10)
        ordered = self.chance(25)
        sql, columns = self.select(outer, families, depth, combined, ordered)
        if combined:
            other, _ = self.select(outer, [c.family for c in columns], depth - 1, merged=True)
            sql = f"{sql} {self.pick(SET_OPERATIONS)} {other}"
        if ordered:
            first = self.below(len(columns))
            keys = columns[first:] + columns[:first]
            if not combined and not sql.startswith("SELECT DISTINCT") and self.chance(15):
                sql = sql.replace("SELECT", f"SELECT DISTINCT ON ({keys[0].sql})", 1)
            sql += " ORDER BY " + ", ".join(key.sql + self.pick(DIRECTIONS) for key in keys)
            sql += self.pick(["", " LIMIT 3", " LIMIT 1", " LIMIT 5 OFFSET 2", " OFFSET 3",
                              " LIMIT 0", " FETCH FIRST 2 ROWS WITH TIES"])
        return sql, columns, ordered

    @part
    def scalar_subquery(self, scope, family, depth):
        source, inner = self.source(scope, depth)
        if family != "bytea" and not self.chance(30):
            return f"(SELECT {self.aggregate(inner, family).sql} {source})"
        value = self.steady(inner, family, 0).sql
        if self.chance(20):
            return f"(ARRAY(SELECT {value} AS v {source} ORDER BY v))[2]"
        return f"(SELECT {value} AS v {source} ORDER BY v{self.pick(DIRECTIONS)} LIMIT 1)"

    @part
    def subquery_test(self, scope, depth):
        form = self.below(6)
        negated = "NOT " if self.chance(40) else ""
        if form < 3:
            return f"({negated}EXISTS (SELECT 1 {self.source(scope, depth)[0]}))"
        families = [self.family_in(scope) for _ in range(2 if self.chance(15) else 1)]
        operator = f"{negated}IN" if form < 5 else self.pick(["< ANY", ">= ALL", "<> ANY", "= ALL"])
        left = commas(self.value(scope, family, 0) for family in families)
        inner, _, _ = self.query(scope if self.chance(30) else [], families, depth)
        return f"(({left}) {operator} ({inner}))"

    @part
    def recursion(self):
        """A WITH query that follows links from row to row, for a few steps."""
        source, scope = self.source([], 0)
        family = self.pick(["int", "text"])
        cast = CASTS[family]
        columns = [Value("v1", family), Value("v2", "int")]
        before, known = self.named("w", columns)
        table, added = self.relation([], 0)
        return (f"SELECT {self.argument(scope, family)}::{cast} AS v1, 1 AS v2 {source}"
                f" {self.pick(['UNION', 'UNION ALL'])}"
                f" SELECT {self.argument(added + known, family)}::{cast}, {known[1].sql} + 1"
                f" FROM {before} JOIN {table} ON {self.link(known, added)}"
                f" WHERE {known[1].sql} < 3"), columns

    def case(self):
        if self.chance(50):
            source = self.pick(self.tables).source
            self.tables = [table for table in self.tables if table.source == source]
        prefix = ""
        if self.chance(10):
            sql, columns, _ = self.query([], None, 1)
            self.shared.append(("w", columns))
            prefix = f"WITH w AS {self.pick(['', 'MATERIALIZED '])}({sql}) "
        elif self.chance(3):
            sql, columns = self.recursion()
            self.shared.append(("w", columns))
            prefix = f"WITH RECURSIVE w AS ({sql}) "
        sql, _, ordered = self.query([], None, self.pick([1, 2, 2, 2, 3]))
        return Case(prefix + sql, ordered, self.may_raise, self.record)
