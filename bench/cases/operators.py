"""The engine's operators, on tables in a store, beside DuckDB on tables in its memory."""
from __future__ import annotations

from typing import Iterator

from cases import PLAIN, SCRAMBLED, SHAPES, Bench, Case, generate

ROWS = 2_000_000
SMALL_ROWS = 1000

KEYS = PLAIN | {
    "wide": SCRAMBLED,
    "many": f"{SCRAMBLED} % 200003",
    "other": f"{SCRAMBLED} % 2000003",
    "rising": "(i >> 5 << 5) + (i >> 2) % 8",
    "sparse": f"nullif({SCRAMBLED} % 1000, 7)",
}
TABLES = {"t": (KEYS, "plain")} | {shape: (SHAPES[shape][0], shape)
                                   for shape in ("wide", "long", "nulls")}


def join(condition: str, kind: str = "", table: str = "{t}") -> str:
    """Against a tenth of the rows."""
    return (f"SELECT sum(a.id + coalesce(b.id, 0)) FROM {table} a"
            f" {kind} JOIN (SELECT * FROM {table} WHERE id % 10 = 0) b ON {condition}")


def sort(keys: str, table: str = "{t}", result: str = "sum(id)") -> str:
    return f"SELECT {result} FROM (SELECT * FROM {table} ORDER BY {keys}, id OFFSET 100) s"


def window(call: str) -> str:
    return f"SELECT max(w) FROM (SELECT {call} AS w FROM {{t}}) s"


def group(keys: str, call: str = "sum(price)", table: str = "{t}") -> str:
    return f"SELECT max(s) FROM (SELECT {call} AS s FROM {table} GROUP BY {keys}) g"


def combine(operation: str) -> str:
    return (f"SELECT count(*) FROM (SELECT many, code FROM {{t}} WHERE few < 50 {operation}"
            f" SELECT other, code FROM {{t}} WHERE few >= 50) s")


ALL_WIDE = ", ".join(f"max({name})" for name in SHAPES["wide"][0])
MANY_CALLS = " + ".join(f"{function}({column})" for function in ("sum", "min", "max", "avg")
                        for column in ("id", "ratio", "price", "other", "sparse"))

# The first of each family is also its small case.
FAMILIES = {
    "filter": {
        "three tests": "SELECT sum(id) FROM {t} WHERE few < 50 AND price > 100 AND code <> 'c3'",
        "NULLs": "SELECT count(name), sum(price) FROM {nulls} WHERE few IS NULL OR few > 9",
    },
    "join": {
        "equal sides": "SELECT sum(a.few + b.few) FROM {t} a JOIN {t} b ON a.other = b.id",
        "scattered integers": join("a.wide = b.wide"),
        "repeated keys": join("a.many = b.many"),
        "two keys": join("a.many = b.many AND a.few = b.few"),
        "text": join("a.name = b.name"),
        "long text": join("a.body = b.body", table="{long}"),
        "numeric and time": join("a.price = b.price AND a.stamp = b.stamp"),
        "mostly NULL keys": join("a.name = b.name", "LEFT", "{nulls}"),
        "skewed probe": join("a.skewed = b.wide % 1000003 * 1009 + 1"),
        "skewed build": join("a.id - 1 = b.skewed"),
        "wide rows": f"SELECT {ALL_WIDE} FROM (SELECT b.* FROM {{wide}} a"
                     " JOIN {wide} b ON a.id = b.id + b.few0) s",
        "left": join("a.many = b.id", "LEFT"),
        "full": join("a.other = b.other", "FULL"),
        "semi": "SELECT count(*) FROM {t} WHERE many IN (SELECT many FROM {t} WHERE few < 5)",
        "anti": "SELECT count(*) FROM {t} a WHERE NOT EXISTS"
                " (SELECT 1 FROM {t} b WHERE b.few < 5 AND b.wide = a.wide)",
        "skewed anti": "SELECT count(*) FROM {t} a WHERE few < 2 AND NOT EXISTS"
                       " (SELECT 1 FROM {t} b"
                       " WHERE b.many < 200 AND b.skewed = a.skewed AND b.code <> a.code)",
        "NOT IN": "SELECT count(*) FROM {t} WHERE wide NOT IN (SELECT wide FROM {t} WHERE few < 5)",
    },
    "unequal join": {
        "nested loop": "SELECT count(*) FROM {t} a JOIN {t} b ON (a.few + b.few) % 7 = a.many % 5"
                       " WHERE b.id <= 10",
        "ranges": "SELECT sum(b.id) FROM {t} a JOIN {t} b ON a.wide >= b.id * 500000"
                  " AND a.wide < (b.id + 1) * 500000 WHERE b.id <= 2000 AND a.few < 25",
        "band": "SELECT count(*) FROM {t} a JOIN {t} b ON b.stamp BETWEEN a.stamp"
                " AND a.stamp + interval '1 hour' WHERE a.few < 5 AND b.few = 50",
        "ranges by key": "SELECT sum(b.id) FROM {t} a JOIN {t} b ON a.few = b.id % 100"
                         " AND a.wide BETWEEN b.id * 50000 AND (b.id + 100) * 50000 - 1"
                         " WHERE b.id <= 20000 AND a.many < 20000",
    },
    "subquery": {
        "correlated": "SELECT count(*) FROM {t} a WHERE price >"
                      " (SELECT avg(price) FROM {t} b WHERE b.many = a.many)",
        "lateral": "SELECT sum(l.id) FROM (SELECT DISTINCT sparse FROM {t}) a, LATERAL (SELECT id"
                   " FROM {t} b WHERE b.sparse = a.sparse ORDER BY wide, id LIMIT 3) l",
    },
    "group": {
        "few": group("few"),
        "few with NULLs": group("sparse"),
        "few texts": group("code"),
        "many": group("many"),
        "many texts": group("name"),
        "long text": group("body", "sum(id)", "{long}"),
        "numeric": group("price", "sum(id)"),
        "skewed": group("skewed"),
        "mostly NULL keys": group("name", "sum(id)", "{nulls}"),
        "two keys": group("code, sparse"),
        "in order": group("rising"),
        "unique": group("wide"),
        "rollup": group("ROLLUP (code, few)"),
    },
    "distinct": {
        "rows": "SELECT count(*) FROM (SELECT DISTINCT wide FROM {t}) d",
        "count": "SELECT count(DISTINCT many) FROM {t}",
        "count in few groups": group("few", "count(DISTINCT many)"),
        "count in many groups": group("code, sparse", "count(DISTINCT many)"),
    },
    "set operation": {name: combine(name) for name in ("UNION", "INTERSECT", "EXCEPT ALL")},
    "sort": {
        "integers": sort("wide"),
        "floats": sort("ratio DESC"),
        "text": sort("name"),
        "long text": sort("body", "{long}", "max(body)"),
        "skewed": sort("skewed, stamp"),
        "three keys": sort("few, price DESC, stamp"),
        "wide rows": sort("name0", "{wide}", ALL_WIDE),
    },
    "top 100": {
        "scattered": "SELECT max(id) FROM (SELECT id FROM {t} ORDER BY wide, id LIMIT 100) s",
        "the latest": "SELECT max(name) FROM (SELECT * FROM {t} ORDER BY id DESC LIMIT 100) s",
    },
    "window": {
        "rank": window("rank() OVER (PARTITION BY few ORDER BY wide)"),
        "small partitions": window("row_number() OVER (PARTITION BY many ORDER BY wide)"),
        "skewed partitions": window("sum(few) OVER (PARTITION BY skewed ORDER BY id)"),
        "lag": window("lag(price) OVER (ORDER BY wide)"),
        "total": window("sum(price) OVER (PARTITION BY few)"),
        "running sum": window("sum(price) OVER (PARTITION BY few ORDER BY wide)"),
        "moving average": window("avg(ratio) OVER (ORDER BY id ROWS 100 PRECEDING)"),
        "range": window("count(*) OVER (PARTITION BY few ORDER BY wide RANGE 99999 PRECEDING)"),
    },
    "aggregate": {
        "sums": "SELECT sum(wide) + avg(ratio) + sum(price) + count(sparse) FROM {t}",
        "extremes": "SELECT max(price) + length(min(name)) + min(ratio) FROM {t}",
        "median": "SELECT percentile_cont(0.5) WITHIN GROUP (ORDER BY ratio) FROM {t}",
        "statistics": "SELECT stddev(ratio) + corr(ratio, many) FROM {t}",
        "twenty calls": group("code", MANY_CALLS),
        "string_agg": group("many", "length(string_agg(name, ','))"),
        "ordered array_agg": group("sparse", "(array_agg(id ORDER BY wide, id))[1]"),
    },
    "recursive": {
        "tree": "WITH RECURSIVE r AS (SELECT 1::int8 AS id UNION ALL SELECT c.id FROM r"
                " JOIN {t} c ON c.id >> 2 = r.id) SELECT sum(id) FROM r",
        "chain": "WITH RECURSIVE r AS (SELECT 1::int8 AS id UNION SELECT c.id FROM r"
                 " JOIN {t} c ON c.id - 1000 = r.id) SELECT sum(id) FROM r",
    },
    "unnest": {
        "short arrays": "SELECT sum(x) FROM (SELECT unnest(ARRAY[few, many, id]) AS x FROM {t}) s",
    },
}


def operators(bench: Bench) -> Iterator[Case]:
    duck = bench.duckdb()
    gateway = bench.serve({"s": {"connector.name": "store"}})
    sources = {f"{name}_rows": generate(columns, bench.rows(ROWS, shape))
               for name, (columns, shape) in TABLES.items()}
    for name, source in (sources | {"small_rows": generate(KEYS, SMALL_ROWS)}).items():
        gateway.run(f"CREATE TABLE s.public.{name} AS {source}")
        duck.ask(f"CREATE TABLE {name} AS {source}")

    def spellings(query: str, main: str) -> list[str]:
        tables = {name: f"{name}_rows" for name in TABLES} | {"t": main}
        return [query.format_map({name: schema + table for name, table in tables.items()})
                for schema in ("s.public.", "")]

    for family, queries in FAMILIES.items():
        for number, (name, query) in enumerate(queries.items()):
            if not number:
                ours, theirs = spellings(query, "small_rows")
                yield Case(f"{family}, {name}", "small", ours, duck, theirs)
            ours, theirs = spellings(query, "t_rows")
            yield Case(f"{family}, {name}", "large", ours, duck, theirs)


GROUPS = {"operators": operators}
