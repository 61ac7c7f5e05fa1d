"""Random expressions of a given family of types."""

import re
from dataclasses import dataclass

from fuzz.choices import Chooser, part
from fuzz.columns import CONSTANTS
from lib.answers import quoted

FAMILIES = ["int"] * 5 + ["text"] * 5 + ["numeric", "numeric", "date", "float", "timestamp",
                                         "timestamptz", "bool", "bytea"]
CASTS = {"numeric": "numeric", "float": "float8", "text": "text", "int": "int8"}
COMPARISONS = ["=", "=", "<>", "<>", "<", "<=", ">", ">=", "IS DISTINCT FROM",
               "IS NOT DISTINCT FROM"]
PATTERNS = ["a%", "%", "_", "A%", "%b", "a_", "%a%", "a", "é%", "5\\%", "\\_", "a\\\\b", "% ", "__",
            "%🍵", "a*", "[a]", "?", "s%", "%a%b%"]
# A {family} stands for an expression.  Those that start with ! can raise an error.
FORMS = {
    "int": ["!({int} + {int})", "!({int} - {int})", "!({int} * {int})", "({int} / 2)",
            "({int} % 3)", "({int} / -3)", "!({int} / {int})", "!(- {int})", "!abs({int})",
            "length({text})",
            "{int}::int8", "!{int}::int4", "!({date} - {date})", "strpos({text}, {text})",
            "({int} % 100 + 1)", "octet_length({text})", "{bool}::int",
            "least({int}, {int})", "cardinality(ARRAY[{text}, {text}])"],
    "numeric": ["({numeric} + {numeric})", "({numeric} - {int})", "({numeric} * {numeric})",
                "(1 - {numeric})", "{int}::numeric", "round({numeric}, 1)", "round({numeric})",
                "floor({numeric})", "abs({numeric})", "({numeric} / 3)", "(- {numeric})",
                "extract(year FROM {date})", "extract(month FROM {timestamp})",
                "!{numeric}::numeric(12,1)"],
    "float": ["{int}::float8", "{float}::float8", "abs({float})", "!({float} + 1)"],
    "text": ["({text} || {text})", "upper({text})", "lower({text})", "substr({text}, 1, 1)",
             "substring({text} FROM 2)", "left({text}, 1)", "right({text}, 1)", "trim({text})",
             "rtrim({text})", "{int}::text", "replace({text}, 'a', 'B')", "{text}::varchar(1)",
             "concat({text}, {int})", "{date}::text", "{numeric}::text",
             "split_part({text}, 'a', 1)", "CASE {int} WHEN 1 THEN {text} WHEN {int} THEN 'x' END",
             "(jsonb_build_object('k', {text}) ->> 'k')", "(ARRAY[{text}, {text}])[2]"],
    "date": ["{timestamp}::date", "({date} + 1)", "{timestamptz}::date"],
    "timestamp": ["{date}::timestamp", "date_trunc('month', {timestamp})",
                  "({timestamp} + interval '1 day')", "({timestamptz} AT TIME ZONE 'UTC')"],
    "timestamptz": ["{timestamp}::timestamptz"],
    "bytea": [],
    "bool": ["({bool} AND {bool})", "({bool} OR {bool})", "(NOT {bool})", "({bool} IS NOT TRUE)",
             "({int} < {numeric})", "({date} <= {timestamp})", "({float} > {int})",
             "(({int}, {text}) < ({int}, {text}))", "({text} ILIKE 'a%')",
             "({int} = ANY (ARRAY[1, 2, NULL]))", "({text} IN ({text}, {text}))",
             "(({int}, {text}) IN ((1, 'a'), (2, NULL), ({int}, 'b')))", "({int} = {numeric})",
             "({timestamptz} < now() - interval '1 day')", "({date} < current_date)",
             "({text} ~ '^[aA]')"],
}


@dataclass(frozen=True)
class Value:
    sql: str
    family: str
    # Equal values print alike, so it does not matter which of them a group or a sort keeps.
    steady: bool = True
    held: tuple = ()  # some of a column's values

    def steadied(self, among_others=False):
        if self.family != "numeric" or (self.steady and not among_others):
            return self
        return Value(f"round({self.sql}, 2)", self.family)


class Expressions(Chooser):
    """A scope is a list of Values.  A subclass provides the subqueries."""

    may_raise = False

    def family_in(self, scope):
        return self.pick(scope).family if scope and not self.chance(15) else self.pick(FAMILIES)

    @part
    def constant(self, family, likely=()):
        kind = CASTS.get(family, family)
        if self.chance(4):
            return Value(f"NULL::{kind}", family)
        text = self.pick(likely if likely and not self.chance(30) else CONSTANTS[family])
        if family in ("int", "bool") or (family == "numeric" and "." in text):
            return Value(f"({text})" if text[0] == "-" else text, family)
        return Value(f"{quoted(text)}::{kind}", family)

    def leaf(self, scope, family):
        columns = [value for value in scope if value.family == family]
        return self.pick(columns) if columns and not self.chance(15) else self.constant(family)

    def filled(self, form, scope, depth):
        self.may_raise |= form[0] == "!"
        return re.sub(r"\{(\w+)\}", lambda slot: self.value(scope, slot[1], depth).sql,
                      form.lstrip("!"))

    def formula(self, scope, family, depth):
        return self.filled(self.pick(FORMS[family]), scope, depth - 1)

    def choice(self, scope, family, depth):
        a, b = (self.value(scope, family, depth - 1).sql for _ in range(2))
        form = self.below(6)
        if form >= 3:
            otherwise = f" ELSE {b}" if form > 3 else ""
            return f"CASE WHEN {self.condition(scope, depth - 1)} THEN {a}{otherwise} END"
        return f"{['coalesce', 'nullif', 'greatest'][form]}({a}, {b})"

    @part
    def value(self, scope, family, depth):
        form = self.below(20) if depth > 0 else 0
        if family == "bool" and 2 < form < 14:
            sql = self.condition(scope, depth - 1)
        elif form < 12 or (form < 17 and not FORMS[family]):
            return self.leaf(scope, family)
        elif form < 17:
            sql = self.formula(scope, family, depth)
        elif form < 19:
            sql = self.choice(scope, family, depth)
        else:
            sql = self.scalar_subquery(scope, family, depth - 1)
        return Value(sql, family, steady=family != "numeric")

    def steady(self, scope, family, depth):
        return self.value(scope, family, depth).steadied()

    def comparison(self, scope, depth):
        family = self.family_in(scope)
        operand = self.value(scope, family, depth)
        left, form = operand.sql, self.below(12)

        def constant():
            return self.constant(family, operand.held).sql

        negated = "NOT " if self.chance(40) else ""
        if form < 5:
            return f"({left} {self.pick(COMPARISONS)} {constant()})"
        if form < 7:
            return f"({left} {self.pick(COMPARISONS)} {self.value(scope, family, depth).sql})"
        if form == 7:
            return f"({left} IS {negated}NULL)"
        if form < 10:
            items = self.several(constant, 1, 5)
            return f"({left} {negated}IN ({', '.join(items)}))"
        if family == "text":
            return f"({left} {negated}LIKE {quoted(self.pick(PATTERNS))})"
        return f"({left} {negated}BETWEEN {constant()} AND {constant()})"

    @part
    def condition(self, scope, depth):
        form = self.below(20) if depth > 0 else 0
        if form < 11:
            return self.comparison(scope, depth - 1)
        if form < 15:
            parts = self.several(lambda: self.condition(scope, depth - 1), 2, 3)
            return f"({(' AND ' if form < 13 else ' OR ').join(parts)})"
        if form < 17:
            return self.formula(scope, "bool", depth)
        return self.subquery_test(scope, depth - 1)
