"""
Compares each row of the function table, each cast and each comparison with PostgreSQL, on edge
values.  FUNCTION_CASES says how many sets of arguments to try for each.
"""

import itertools
import math
import os
import random
import re
import subprocess
import sys
from collections import defaultdict

import pytest

from lib.answers import ask, difference
from lib.edge_values import BY_FUNCTION, BY_TYPE
from lib.gateway import Gateway
from lib.lab import FERRYQL, ROOT

sys.path.append(str(ROOT / "tools"))
import function_reference  # noqa: E402

CASES = int(os.environ.get("FUNCTION_CASES", 12))
LISTER = FERRYQL.parent / "t/unit/function_table"
ELEMENTS = ["int4", "text", "numeric"]
ANY_TYPES = [*ELEMENTS, "bool", "float8", "date", "timestamptz", "interval", "jsonb", "int4[]"]

# How to write a call that is not NAME(arguments).  {*} stands for all the arguments.
SYNTAX = {
    "greatest": "greatest({*})",
    "least": "least({*})",
    "collation_key": '{0} COLLATE "sv-x-icu" < {1}',
    "collation_text": "(SELECT max(v COLLATE \"de-x-icu\") FROM unnest(ARRAY[{0}::text, 'B']) v)",
    **{f"collation_{case}": f'{case}({{0}} COLLATE "tr-x-icu")'
       for case in ("lower", "upper", "initcap")},
    "bits_int4": "('x' || md5({0}))::bit(32)::int",
    "bits_int8": "({0})::bit(40)::bigint",
    "sample_share": "(SELECT count(*) >= 0 FROM pg_am TABLESAMPLE bernoulli ({0}))",
    "sample_draw": "(SELECT count(*) > 0 FROM pg_am TABLESAMPLE system (100) REPEATABLE ({0}))",
    "array_make": "ARRAY[{*}]",
    "array_subscript": "({0})[{1}]",
    "array_slice": "({0})[{1}:3]",
    "array_any": "{0} < ANY({1})",
    "array_all": "{0} <> ALL({1})",
    "record_make": "ROW({*})",
    "record_field": "(ROW({1}, 2)).f1",
    "jsonb_subscript": "({0})[{1}]",
    **{f"json{b}_to_record{s}": f"(SELECT string_agg(concat(a, b), ' ')"
                                f" FROM json{b}_to_record{s}({{0}}) r(a jsonb, b text)"
                                " WHERE {0} IS NOT NULL)"
       for b in ("", "b") for s in ("", "set")},
    # What changes from call to call is compared in what stays the same.
    "random": "random() BETWEEN 0 AND 1 AND random() <> random()",
    "gen_random_uuid": "gen_random_uuid()::text ~ '^.{{14}}4.{{4}}[89ab].{{16}}$'",
    "timeofday": "timeofday()::timestamptz - now() < '1 minute'",
    **{name: f"{name}() - clock_timestamp() BETWEEN '-1 minute' AND '1 minute'" for name in
       ("now", "transaction_timestamp", "statement_timestamp", "clock_timestamp")},
}

# For what PostgreSQL lacks: a call, and how to get the same answer from PostgreSQL.
EXTENSIONS = {
    "is_nan": ("is_nan({0})", "{0} = 'NaN'"),
    "is_finite": ("is_finite({0})", "abs({0}) < 'Infinity'"),
    "is_infinite": ("is_infinite({0})", "abs({0}) = 'Infinity'"),
    "date_add(text, int8, date)": ("date_add('month', {1}, {2})",
                                   "({2} + {1} * interval '1 month')::date"),
    "date_add": ("date_add('hour', {1}, {2})", "{2} + {1} * interval '1 hour'"),
    "date_diff(text, date, date)": ("date_diff('week', {1}, {2})", "({2} - {1})::int8 / 7"),
    "date_diff": ("date_diff('minute', {1}, {2})", "div(extract(epoch FROM {2} - {1}), 60)::int8"),
    "date_format": ("date_format({0}, '%Y-%m-%d %H:%i %b')",
                    "to_char({0}, 'YYYY-MM-DD HH24:MI Mon')"),
    "json_extract_scalar": ("json_extract_scalar(to_json({0}::text), '$')", "{0}::text"),
    "count_if": ("count_if({0})", "count(*) FILTER (WHERE {0})"),
    "approx_distinct": ("approx_distinct({0})", "count(DISTINCT {0})"),
    "approx_percentile": ("approx_percentile({0}, 0)", "min({0})"),
    "min_by": ("min_by({0}, n)", "(array_agg({0} ORDER BY n))[1]"),
    "max_by": ("max_by({0}, n)", "(array_agg({0} ORDER BY n DESC))[1]"),
    **{name: (f"{name}({{0}}) IS NULL", "count({0}) = 0") for name in ("arbitrary", "any_value")},
}

# Statements that are not compared: the function's name, then what its arguments hold.
EXEMPT = re.compile("|".join([
    # PostgreSQL overflows or rounds on the way, and so fails or strays.
    r"\"(avg|regr_intercept)\".*(e\+308|9223372036854775808)",
    r"\"width_bucket\".*('9223372036854775808'::float8|1\.7e\+308|(1e-20|1e40|9{18}).*numeric)",
    r"\"to_char\"\('-?\d{18,}'::int8, '99V99'",
    # Faults that PostgreSQL 15.18 still has.
    r"\"right\".*'-2147483648'|@[@?] '\$a'::jsonpath",
    # Dates past the last timestamp, which FerryQL cannot compare with one.
    r"(ARRAY\[.*timestamp.*|\"date_part\".*)5874897|ARRAY\[.*5874897.*timestamp",
    # Invalid arguments, which the two notice at different times or not at all.
    r"\"(date_trunc|extract|date_part)\"\('(timezone|fortnight).*infinity",
    r"\"date_trunc\".*('(iso|do|epoch|julian).*infinity|infinity.*Nowhere)",
    r"\"timezone\"\('(Nowhere|1 day)'.*infinity",
    r"\"to_(date|timestamp)\".*'DDD WW",
    r"\"to_char\"\('(NaN|Infinity)'.*(th|TH)'",
    r"\"array_fill\".*\[\], ('[^']*)?NULL",
    r"\"substring\"\(NULL::text, [^)]*, '",
    r"\"convert\".*(LATIN1.*WIN1251|WIN1251.*LATIN1)",
    r"\"ntile\".*\(0, NULL",
    # Which of two equal values is given.
    r"(\"mode\"|percentile).*('-0'|24 hours)",
]), re.DOTALL)


def templates(row, count):
    """The call for FerryQL and for PostgreSQL."""
    places = [f"{{{i}}}" for i in range(count)]
    if "extension" in row.flags:
        return EXTENSIONS.get(row.signature) or EXTENSIONS[row.name]
    name, listed = f'pg_catalog."{row.name}"', ", ".join(places)
    if "internal" in row.flags or row.name in SYNTAX:
        call = SYNTAX[row.name].replace("{*}", listed)
    elif row.is_operator:
        call = " ".join([*places[:-1], row.name, places[-1]])
    elif row.kind == "hypothetical":
        call = f"{name}({{1}}) WITHIN GROUP (ORDER BY {{0}})"
    elif row.kind == "ordered":
        call = f"{name}({', '.join(places[:-1])}) WITHIN GROUP (ORDER BY {places[-1]})"
    elif row.kind == "aggregate":
        call = f"{name}({listed} ORDER BY n)" if count else f"{name}(*)"
    else:
        call = f"{name}({listed})" + (" OVER (ORDER BY n)" if row.kind == "window" else "")
    return call, call


def concrete_signatures(row):
    declared = row.args + row.args[-1:] * ("variadic" in row.flags)
    if not any(name.startswith("any") for name in declared):
        return [declared]
    of_arrays = row.name.endswith("_by") or any(re.fullmatch("any(compatible)?array", name)
                                                for name in [row.result, *declared])
    return [[element + "[]" if re.fullmatch("any(compatible)?array", name)
             else element if name.startswith("any") else name for name in declared]
            for element in (ELEMENTS if of_arrays else ANY_TYPES)]


def values_for(row, position, type_name):
    for pattern, choices in BY_FUNCTION.items():
        if re.fullmatch(pattern, row.name) or re.fullmatch(pattern, row.signature):
            for values in (choices.get(position), choices.get(type_name)):
                if values and values[-1] == BY_TYPE[type_name][-1]:
                    return values
    return BY_TYPE[type_name]


def combinations(pools, count, rng):
    if math.prod(map(len, pools)) <= count:
        return list(itertools.product(*pools))
    return [tuple(map(rng.choice, pools)) for _ in range(count)]


class Comparer:
    def __init__(self, ours, theirs):
        self.ours, self.theirs = ours, theirs
        self.faults = defaultdict(list)

    def compare(self, subject, calls, args, rest=""):
        """Returns PostgreSQL's answer if it is rows and ours agrees."""
        ours, theirs = (f"SELECT {call.format(*args)} AS v{rest}" for call in calls)
        if EXEMPT.search(ours):
            return None
        expected = ask(self.theirs, theirs)
        fault = difference(expected, ask(self.ours, ours), ordered=False)
        if fault:
            self.faults[subject].append(f"{ours}\n    {fault}")
        return None if fault or expected.sqlstate else expected

    def compare_on_rows(self, subject, calls, cases, constants=(), select=""):
        """The arguments at the positions `constants` are those of the first case."""
        width = range(len(cases[0]))
        rows = ", ".join(f"({', '.join([str(n), *case])})" for n, case in enumerate(cases))
        args = [cases[0][i] if i in constants else f"a{i}" for i in width]
        columns = "".join(f", a{i}" for i in width)
        self.compare(subject, calls, args, f"{select} FROM (VALUES {rows}) t(n{columns})")

    def compare_scalar(self, subject, calls, cases):
        """One by one, then those that succeed as a batch, then with a constant last argument."""
        sound = [case for case in cases if self.compare(subject, calls, case)]
        if sound and sound[0]:
            self.compare_on_rows(subject, calls, sound, select=", n")
            alike = [case for case in sound if case[-1] == sound[0][-1]]
            self.compare_on_rows(subject, calls, alike * 2, [len(sound[0]) - 1], ", n")

    def compare_row(self, row):
        rng = random.Random(row.signature)
        signatures = concrete_signatures(row)
        count = max(CASES // len(signatures), 4)
        for types in signatures:
            pools = [values_for(row, *place) for place in enumerate(types)]
            calls = templates(row, len(types))
            if row.kind in ("scalar", "set"):
                self.compare_scalar(row.signature, calls, combinations(pools, count, rng))
                continue
            direct = {"ordered": range(len(types) - 1), "hypothetical": [1]}.get(row.kind, [])
            for _ in range(count // 2):
                cases = [tuple(map(rng.choice, pools)) for _ in range(rng.randint(1, 5))]
                self.compare_on_rows(row.signature, calls, cases, direct)

    def conclude(self):
        if self.faults:
            pytest.fail("\n".join(f"{subject}: {len(faults)} differ\n  " + "\n  ".join(faults[:3])
                                  for subject, faults in self.faults.items()), pytrace=False)


@pytest.fixture
def comparer(lab, reference):
    with Gateway(lab, {}) as gateway, gateway.connect() as ours, reference.connect() as theirs:
        for connection in (ours, theirs):
            connection.execute("SET TimeZone = 'America/New_York'")
        yield Comparer(ours, theirs)


def test_functions_and_operators(comparer):
    for row in function_reference.read_rows(LISTER):
        comparer.compare_row(row)
    comparer.conclude()


def test_casts(comparer):
    targets = [*BY_TYPE, "numeric(5, 2)", "numeric(3, -1)", "varchar(2)", "char(2)", '"char"',
               "timestamp(1)", "timestamptz(0)", "time(2)", "interval(0)", "interval day to minute"]
    rng = random.Random(1)
    for source, target in itertools.product(BY_TYPE, targets):
        cast = f"({{0}})::{target}"
        if comparer.compare(f"{source} to {target}", (cast, cast), BY_TYPE[source][-1:]):
            comparer.compare_scalar(f"{source} to {target}", (cast, cast),
                                    combinations([BY_TYPE[source]], CASES, rng))
    comparer.conclude()


def test_comparisons(comparer):
    call = "ARRAY[{0} = {1}, {0} < {1}, {0} >= {1}, {0} IS DISTINCT FROM {1}, {0} IN ({1}, {1})]"
    rng = random.Random(1)
    for left, right in itertools.product(BY_TYPE, repeat=2):
        pools = [BY_TYPE[left], BY_TYPE[right]]
        if comparer.compare(f"{left} and {right}", (call, call), [pool[-1] for pool in pools]):
            comparer.compare_scalar(f"{left} and {right}", (call, call),
                                    combinations(pools, CASES, rng))
    comparer.conclude()


def test_the_reference_is_current():
    page = subprocess.check_output([ROOT / "tools/function_reference.py", LISTER], text=True)
    assert page == (ROOT / "docs/functions.md").read_text(), (
        "run: tools/function_reference.py build/t/unit/function_table > docs/functions.md")
