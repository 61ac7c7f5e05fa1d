"""Each family of functions on a table in a store, beside DuckDB on a table in its memory."""
from __future__ import annotations

from typing import Iterator

from cases import PLAIN, SCRAMBLED, SHAPES, Bench, Case, generate

ROWS = 2_000_000
SMALL_ROWS = 100
DOCUMENT = """'{"id": ' || i || ', "tags": {"kind": "k' || i % 25 || '"}}'"""
ITEM = """'{"sku": "s' || i || '", "qty": ' || i % 9 || ', "note": "Grüße \\"A\\""}, '"""
ORDER = f"""'{{"items": [' || repeat({ITEM}, (50 + i % 300)::int) || '7], "id": ' || i || '}}'"""

# The columns of each table, and how many plain rows one of its rows weighs.  DuckDB has no jsonb,
# so it is given json for that.
TABLES: dict[str, tuple[dict[str, str], int]] = {
    "plain": (PLAIN | {"wide": SCRAMBLED, "digits": f"{SCRAMBLED}::text",
                       "sparse": f"nullif({SCRAMBLED} % 1000, 7)",
                       "doc": f"({DOCUMENT})::json"}, 1),
    "nulls": SHAPES["nulls"],
    "long": SHAPES["long"],
    "words": ({"word": f"(ARRAY['Ärger', 'Привет', 'Ελλάδα', '東京', 'çiçek'])[i % 5 + 1]"
                       f" || ' ' || {SCRAMBLED} || ' Straßenbahn Ёлка'",
               "stamp": PLAIN["stamp"], "clock": f"({PLAIN['stamp']})::text",
               "big": f"({SCRAMBLED} || '123456789012.' || i % 9973)::numeric(30, 4)",
               "list": f"ARRAY[{', '.join(f'i * {n} % 1009' for n in range(3, 23))}]"}, 5),
    "orders": ({"doc": f"({ORDER})::json", "packed": f"({ORDER})::jsonb"}, 500),
    "books": ({"body": "repeat(md5(i::text) || ' and so on, ', 25000) || 'the end ' || i"}, 50000),
}

# A name, a table, and an expression for each row; then DuckDB's, if that is spelled otherwise.
CASES: list[tuple[str, ...]] = [
    ("integer arithmetic", "plain", "(wide + id) * few % 1009"),
    ("float arithmetic, math", "plain", "sqrt(ratio) * 2.5::float8 + ln(ratio + 1)"),
    ("numeric arithmetic", "plain", "price * (1 - price) + 3"),
    ("numeric division", "plain", "price / (few + 1)"),
    ("numeric rounding", "plain", "round(price / (few + 1), 2) + price % 7"),
    ("big numerics", "words", "round(big * 1.19 + big, 2)"),
    ("cast to numeric", "plain", "ratio::numeric(18, 3)"),
    ("cast to text", "plain", "wide::text"),
    ("cast from text", "plain", "digits::int8"),
    ("cast from text to timestamp", "words", "clock::timestamp"),
    ("conditionals", "plain", "CASE WHEN few < 50 THEN wide ELSE coalesce(sparse, 0) END"),
    ("mostly NULLs", "nulls", "coalesce(length(upper(name)), price * 2, few + 1, 0)"),
    ("IN list", "plain", f"(wide IN ({', '.join(str(n * 48271) for n in range(200))}))::int"),
    ("strings", "plain", "upper(substr(name, 5)) || replace(name, '1', 'one')"),
    ("split", "plain", "split_part(name, ' ', 2)"),
    ("non-ASCII strings", "words", "right(word, 9) || lpad(translate(word, 'ßЁ1', 'sE'), 50, '·')"),
    ("non-ASCII case", "words", "lower(word)"),
    ("long text", "long", "length(replace(body, 'länge', 'long')) + strpos(body, 'abc')"),
    ("LIKE", "plain", "(name LIKE '%12%3')::int"),
    ("LIKE, long text", "long", "(body LIKE '%fee_d%')::int"),
    ("ILIKE, non-ASCII", "words", "(word ILIKE '%привет 12%')::int"),
    ("regexp", "plain", "regexp_replace(name, '[0-4]+', '#')"),
    ("regexp, captures", "plain", r"regexp_replace(name, '(cust|omer) (12|1|[0-9])', '\2\1')"),
    ("regexp, lazy on 1 MB", "books", "(body ~ '^.*?end [0-9]*7')::int",
     "regexp_matches(body, '^.*?end [0-9]*7')::int"),
    ("to_char", "words", "to_char(stamp, 'DD Mon YYYY HH24:MI')",
     "strftime(stamp, '%d %b %Y %H:%M')"),
    ("format", "plain", "format('%s has %s', name, few)", "printf('%s has %d', name, few)"),
    ("md5", "plain", "md5(name)"),
    ("sha256, long text", "long", "encode(sha256(convert_to(body, 'UTF8')), 'hex')",
     "sha256(body)"),
    ("base64", "words", "length(decode(encode(convert_to(word, 'UTF8'), 'base64'), 'base64'))",
     "octet_length(from_base64(base64(encode(word))))"),
    ("dates", "plain", "date_trunc('month', stamp + interval '1 day')::date"),
    ("extract", "plain", "extract(year FROM stamp) + extract(hour FROM stamp)"),
    ("time zones", "words", "stamp AT TIME ZONE 'UTC' AT TIME ZONE 'Europe/Oslo'"),
    ("intervals", "words", "extract(day FROM age(stamp, timestamp '2001-02-03') * 2)"),
    ("array subscripts", "plain", "(ARRAY[wide, id, few])[few % 3 + 1]"),
    ("split to array", "plain", "(string_to_array(name, '1'))[2]"),
    ("array search", "words", "(list @> ARRAY[7::int8])::int + array_position(list, 9)"),
    ("json", "plain", "doc -> 'tags' ->> 'kind'"),
    ("json, large", "orders", "doc -> 'items' -> 40 ->> 'sku'"),
    ("jsonb, large", "orders", "packed -> 'items' -> 40 ->> 'sku'"),
    ("building json", "words", "json_build_object('w', word, 'at', clock) ->> 'w'",
     "json_object('w', word, 'at', clock) ->> 'w'"),
    ("collation", "words", "(word COLLATE \"de-x-icu\" < 'ärger 5')::int",
     "(word COLLATE de < 'ärger 5')::int"),
]
SMALL = ("numeric division", "strings", "regexp", "json")


def functions(bench: Bench) -> Iterator[Case]:
    duck = bench.duckdb()
    gateway = bench.serve({"s": {"connector.name": "store"}})
    selects = {table: generate(columns, max(10, bench.rows(ROWS) // weight))
               for table, (columns, weight) in TABLES.items()}
    selects["small"] = generate(TABLES["plain"][0], SMALL_ROWS)
    for table, select in selects.items():
        gateway.run(f"CREATE TABLE s.public.{table} AS {select}")
        duck.ask(f"CREATE TABLE {table} AS {select.replace('::jsonb', '::json')}")
    for name, table, *spellings in CASES:
        ours, theirs = (f"SELECT max({spellings[n]}) FROM" for n in (0, -1))
        yield Case(name, "large", f"{ours} s.public.{table}", duck, f"{theirs} {table}")
        if name in SMALL:
            yield Case(name, "small", f"{ours} s.public.small", duck, f"{theirs} small")


GROUPS = {"functions": functions}
