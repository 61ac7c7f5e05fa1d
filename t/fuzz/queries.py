"""Random queries whose answer, as a set of rows or in its stated order, is fully determined."""

from dataclasses import dataclass, replace

from fuzz.choices import Node, part
from fuzz.columns import ZERO_DATES
from fuzz.expressions import COMPARISONS, Expressions, Value

JOINS = ["JOIN", "JOIN", "JOIN", "LEFT JOIN", "LEFT JOIN", "RIGHT JOIN", "FULL JOIN"]
SET_OPERATIONS = ["UNION ALL", "UNION ALL", "UNION", "INTERSECT", "EXCEPT", "INTERSECT ALL",
                  "EXCEPT ALL"]
DIRECTIONS = ["", "", " DESC", " NULLS FIRST", " DESC NULLS LAST"]
# Rows that tie are in each other's frames, so that their order does not matter.
FRAMES = ["", " RANGE BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING",
          " GROUPS BETWEEN 1 PRECEDING AND 1 FOLLOWING", " GROUPS 2 PRECEDING EXCLUDE GROUP",
          " RANGE UNBOUNDED PRECEDING EXCLUDE TIES"]
MAX_TABLES = 6


@dataclass
class Case:
    sql: str
    ordered: bool
    may_raise: bool
    tree: Node


def commas(values):
    return ", ".join(value.sql for value in values)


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
    def join(self, sql, scope, outer, depth):
        kind = self.pick(JOINS)
        if kind in ("JOIN", "LEFT JOIN") and depth > 0 and self.chance(8):
            inner, columns, _ = self.query(scope, None, depth - 1)
            other, added = self.named(f"LATERAL ({inner})", columns)
            return f"{sql} {kind} {other} ON true", scope + added
        other, added = self.relation(outer, depth)
        loose = kind != "FULL JOIN" and self.chance(15)
        tests = [self.link(scope, added, COMPARISONS if loose else ["="])]
        if self.chance(15):
            tests.append(self.link(scope, added))
        if self.chance(25):
            tests.append(self.condition(scope + added, min(depth, 1)))
        return f"{sql} {kind} {other} ON {' AND '.join(tests)}", scope + added

    @part
    def source(self, outer, depth):
        """FROM and WHERE, and the columns that they give."""
        sql, scope = self.relation(outer, depth)
        for _ in range(self.pick([0, 0, 1, 1, 1, 2, 3] if depth > 1 else [0, 0, 0, 1])):
            if self.table_count < MAX_TABLES:
                sql, scope = self.join(sql, scope, outer, depth)
        tests = [self.condition(scope + outer, depth) for _ in range(self.pick([0, 0, 0, 1, 1, 1, 2]))]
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
            argument = self.argument(scope, "numeric") if form else f"{self.argument(scope, 'int')}::int8"
            sql = f"{self.pick(['sum', 'sum', 'avg'])}({distinct}{argument})"
        elif family == "text" and form == 3 and not window:
            text = self.argument(scope, family)
            sql = f"string_agg({distinct}{text}, ',' ORDER BY {text})"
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
        order = f"ORDER BY {self.pick(scope).sql}{self.pick(DIRECTIONS)}"
        if family == "int" and self.chance(50):
            return Value(f"{self.pick(['rank', 'dense_rank'])}() OVER ({partition}{order})", family)
        call = self.aggregate(scope, family, window=True)
        return Value(f"{call.sql} OVER ({partition}{order}{self.pick(FRAMES)})", family, call.steady)

    def grouping(self, scope, families):
        """GROUP BY and HAVING, and the values that can be selected."""
        keys = self.several(lambda: self.steady(scope, self.pick(scope).family, 1), 0, 2)
        keys = [key for key in keys if any(column.sql in key.sql for column in scope)
                and "SELECT" not in key.sql]
        wanted = families or self.several(lambda: self.family_in(scope), 1, 3)
        values = keys + [self.aggregate(scope, family) for family in wanted]
        form = self.pick(["{}"] * 8 + ["ROLLUP ({})", "CUBE ({})"])
        sql = f" GROUP BY {form.format(commas(keys))}" if keys else ""
        if self.chance(25):
            sql += f" HAVING {self.condition(values, 0)}"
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
        return f"(SELECT {value} AS v {source} ORDER BY v{self.pick(DIRECTIONS)} LIMIT 1)"

    @part
    def subquery_test(self, scope, depth):
        form = self.below(6)
        negated = "NOT " if self.chance(40) else ""
        if form < 3:
            return f"({negated}EXISTS (SELECT 1 {self.source(scope, depth)[0]}))"
        family = self.family_in(scope)
        operator = f"{negated}IN" if form < 5 else self.pick(["< ANY", ">= ALL", "<> ANY", "= ALL"])
        left = self.value(scope, family, 0).sql
        return f"({left} {operator} ({self.query(scope if self.chance(30) else [], [family], depth)[0]}))"

    def case(self):
        if self.chance(50):
            source = self.pick(self.tables).source
            self.tables = [table for table in self.tables if table.source == source]
        prefix = ""
        if self.chance(10):
            sql, columns, _ = self.query([], None, 1)
            self.shared.append(("w", columns))
            prefix = f"WITH w AS {self.pick(['', 'MATERIALIZED '])}({sql}) "
        sql, _, ordered = self.query([], None, self.pick([1, 2, 2, 2, 3]))
        return Case(prefix + sql, ordered, self.may_raise, self.record)
