"""What is particular to MongoDB.  test_conformance.py has the rest."""

import json
import re
import uuid
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from datetime import datetime

import pytest
from bson import Binary, Decimal128, Int64, ObjectId, Regex, json_util

from lib.answers import ask
from lib.conformance import eventually, on
from lib.gateway import Gateway
from lib.lab import HOST, ROOT
from subjects.redis import RedisSubject

pytestmark = on("mongodb")
TRAPS = json.loads((ROOT / "t/traps/stores/mongodb.json").read_text())
NAN = float("nan")


def both(trial, table, columns, documents, rows=None, **options):
    """Makes a collection, and its copy in PostgreSQL."""
    rows = rows or [[document.get(column.split()[0]) for column in columns.split(", ")]
                    for document in documents]
    trial.subject.database.create_collection(table, **options).insert_many(documents)
    trial.theirs.execute(f"CREATE TABLE {table} ({columns})")
    with trial.theirs.cursor().copy(f"COPY {table} FROM STDIN") as copy:
        for row in rows:
            copy.write_row([None if value is None else str(value) for value in row])


@contextmanager
def fail_point(trial, **data):
    admin = trial.subject.client.admin
    admin.command("configureFailPoint", "failCommand", mode="alwaysOn",
                  data={"appName": "FerryQL", **data})
    try:
        yield
    finally:
        admin.command("configureFailPoint", "failCommand", mode="off")


def test_traps(trial, postgres_server):
    pg = postgres_server.awkward_database("mongodb_traps")
    pg.run("CREATE SCHEMA traps", *(sql for case in TRAPS for sql in case["setup"].get("pg", [])))
    for case in TRAPS:
        for name, documents in case["setup"]["mongo"].items():
            trial.subject.client.traps[name].insert_many(json_util.loads(json.dumps(documents)))
    catalogs = {"pg": pg, "mongo": trial.subject.properties(trial.subject.port)}
    with Gateway(trial.lab, catalogs) as gateway, gateway.connect("pg") as connection:
        for setting in ("on", "off"):
            connection.execute(f"SET pushdown = {setting}")
            for case in TRAPS:
                answer = ask(connection, case["query"])
                arrange = list if case["ordered"] else Counter
                assert arrange(answer.rows) == arrange(map(tuple, case["expect"])), (case, answer)


def test_types_are_inferred(trial):
    id_ = ObjectId("64a0000000000000000000a1")
    moment, key = datetime(2024, 1, 2, 3, 4, 5, 6000), uuid.UUID(int=7)
    trial.subject.database.inferred.insert_many([
        {"_id": id_, "n": 1, "x": 1, "d": Decimal128("1.50"), "at": moment, "ok": True, "mix": 1,
         "raw": b"\xff", "key": Binary(key.bytes, 4), "a b": "c",
         "doc": {"id": id_, "at": moment, "l": [1e20, 0.1, NAN, None, b"a", Regex("x")]}},
        {"_id": ObjectId("64a0000000000000000000a2"), "n": Int64(2**40), "x": 0.5, "mix": "1"}])
    columns = trial.ask("SELECT column_name, udt_name FROM information_schema.columns "
                        "WHERE table_name = 'inferred'").rows
    assert dict(columns) == {
        "_id": "text", "n": "int8", "x": "float8", "d": "numeric", "at": "timestamptz",
        "ok": "bool", "mix": "jsonb", "raw": "bytea", "key": "uuid", "a b": "text", "doc": "jsonb"}
    *row, doc = trial.ask(f"SELECT * FROM inferred WHERE key = '{key}'").rows[0]
    assert row == [str(id_), "1", "1", "1.50", "2024-01-02 03:04:05.006+00", "t", "1", "\\xff",
                   str(key), "c"]
    doc = json.loads(doc)
    assert "regularExpression" in doc["l"].pop()
    assert doc == {"id": str(id_), "at": "2024-01-02T03:04:05.006+00:00",
                   "l": [10**20, 0.1, "NaN", None, "\\x61"]}


@pytest.mark.parametrize("odd", ["text", [5], {"a": 1}, True], ids=lambda odd: type(odd).__name__)
def test_a_misfit_is_an_error_even_in_a_pushed_aggregate(trial, odd):
    table = f"misfit_{type(odd).__name__}"
    trial.subject.database[table].insert_many(
        {"_id": i, "g": i % 2, "n": odd if i == 500 else 5} for i in range(1000))
    gateway = trial.start_gateway(changes={"mongodb.schema-sample-size": 100})
    for sql in ("n FROM {}", "g, sum(n) FROM {} GROUP BY g", "count(n) FROM {}",
                "n, count(*) FROM {} GROUP BY n", "count(*) FROM {} WHERE n <> 4",
                "_id FROM {} WHERE n IS NOT NULL"):
        answer = trial.ask(f"SELECT {sql.format(table)}", gateway)
        assert answer.sqlstate == "42804", sql
        assert f'column "n" of table "{table}"' in answer.message and "_schema" in answer.message
    assert trial.ask(f"SELECT sum(g) FROM {table}", gateway).rows == [("500",)]


@pytest.mark.parametrize("indexed", [False, True])
def test_no_pushed_work_passes_over_a_value_of_another_type(trial, indexed):
    table = f"passed_over_{indexed}".lower()
    collection = trial.subject.database[table]
    collection.insert_many({"_id": i, "n": "7" if i == 500 else i, "s": 7 if i == 600 else "x",
                            "sound": i} for i in range(1000))
    for field in ("n", "s", "sound") if indexed else ():
        collection.create_index(field)
    gateway = trial.start_gateway(changes={"mongodb.schema-sample-size": 100})
    for rest in ("WHERE n = 7", "WHERE n < 9 AND sound > 1", "WHERE s LIKE '7%'",
                 "ORDER BY n LIMIT 3", "ORDER BY n NULLS FIRST, sound LIMIT 3",
                 "ORDER BY s DESC LIMIT 1 OFFSET 2", "JOIN (VALUES (7), (8)) v (n) USING (n)"):
        assert trial.ask(f"SELECT _id FROM {table} {rest}", gateway).sqlstate == "42804", rest
    assert trial.ask(f"SELECT n FROM {table} WHERE sound = 7", gateway).rows == [("7",)]


@pytest.mark.parametrize("declared, low, odd, high, sqlstate", [
    ("bigint", 1, Decimal128("1.5"), 2, "42804"),
    ("decimal(9,2)", 1, Decimal128("1.005"), 2, "22003"),
    ("double", 1.0, 1e308, 1e308, "22003")])
def test_a_pushed_sum_hides_no_error(trial, declared, low, odd, high, sqlstate):
    table = f"sum_of_{declared[:6]}"
    trial.subject.database[table].insert_many({"n": n} for n in [low] * 999 + [odd, high])
    trial.subject.database["_schema"].insert_one(
        {"table": table, "fields": [{"name": "n", "type": declared}]})
    assert trial.ask(f"SELECT sum(n) FROM {table}").sqlstate == sqlstate


def test_a_field_of_the_last_documents_is_a_column(trial):
    trial.subject.database.late.insert_many(
        [{"_id": i} for i in range(11000)] + [{"_id": -1, "z": 1}])
    assert trial.ask("SELECT _id FROM late WHERE z = 1").rows == [("-1",)]


def test_filters_on_paths(trial):
    values = [{"a": {"b": "x"}, "n": 5}, {"a": [{"b": "x"}], "n": "5"}, {"a": {"b": 5}, "n": 0.1},
              {"a": {"b": True}, "t": ["p", "q"]}, {"a": {"b": None}, "t": [["p"]], "n": 7},
              {"a": {"b": ["x"]}, "t": "p"}, {"t": [{"k": 1}, {"k": 2}]}, [None], "x", None,
              *({"a": {"b": f"v{i}"}, "n": -i} for i in range(100))]
    both(trial, "nested", "_id int8, doc jsonb",
         [{"_id": i, "doc": value} for i, value in enumerate(values)],
         [(i, value and json.dumps(value)) for i, value in enumerate(values)])
    pushed = ["doc->'a'->>'b' = 'x'", "doc#>>'{a,b}' IN ('5', 'true')", "doc->'a'->'b' = '5'",
              "(doc->>'n')::numeric = 0.1", "(doc->>'n')::float8 >= 5", "doc->'t'->>1 = 'q'",
              """doc @> '{"t": ["p"]}'""", """doc @> '{"t": [{"k": 2}]}'""", "doc IS NULL",
              """doc @> '{"a": {"b": "x"}}'""", "doc->'a'->>'b' LIKE 'x%'", "doc->'t' IS NOT NULL"]
    others = ["doc->'a'->>'b' <> 'x'", "doc->'a'->>'b' IS NULL", "doc->'t'->>-1 = 'q'",
              "doc IS NOT NULL", "doc->>'$x' = 'a' OR doc->>'' = 'b'", "NOT doc @> '{\"n\": 5}'",
              "doc->>'n' > '4'", "doc->>'a' = '{\"b\": 5}'", "doc @> '[null]'",
              "doc->'t'->>0 = 'p'"]
    trial.check(*(f"SELECT * FROM nested WHERE {condition}" for condition in pushed + others))
    for condition in pushed:
        assert trial.sent_rows(f"SELECT _id FROM nested WHERE {condition}") < 10, condition


def test_arrays_that_are_reached_by_position(trial):
    values = [[["a"], ["b", "c"]], [1, [{"k": "x"}]], ["a", "c"], {"1": ["c"]}, []] * 50
    both(trial, "grids", "_id int8, v jsonb", [{"_id": i, "v": v} for i, v in enumerate(values)],
         list(enumerate(map(json.dumps, values))))
    trial.check(*(f"SELECT _id FROM grids WHERE {part} {test}" for part in ("v->1", "v#>'{1}'")
                  for test in ("""= '["b", "c"]'""", """@> '"c"'""", """@> '[{"k": "x"}]'""")))


def test_constants_that_the_server_would_misread(trial):
    both(trial, "limits", "_id int8, d numeric, s text",
         [{"_id": i, "d": Decimal128("0.1"), "s": "ab" * (i or 6_000_000)} for i in range(300)])
    trial.check(*(f"SELECT _id FROM limits WHERE d {op} 0.1{'0' * 38}1" for op in ("=", "<>", "<")),
                *(f"SELECT _id FROM limits WHERE s {op} '{pattern}'" for op in ("~~", "!~~")
                  for pattern in ("%" * 7000, "%a" * 19 + "%", "ab%", "%b", "a%b", "%", "%%")),
                settings=["on"])
    with trial.connect() as connection:
        for pattern in "ab%", "a%b":
            assert connection.execute("SELECT count(*) FROM limits WHERE s LIKE %s", [pattern],
                                      prepare=True).fetchall() == [(300,)]


def test_nan_is_the_greatest_number(trial):
    numbers = [1.5, NAN, None, -2.0, float("inf"), NAN, NAN, None] + [0.0] * 500
    both(trial, "nans", "_id int8, g int8, x float8, d numeric",
         [{"_id": i, "g": i // 2, "x": x, "d": None if x is None else Decimal128(str(x))}
          for i, x in enumerate(numbers)])
    trial.subject.database.nans.create_index("x")
    for column in "xd":
        trial.check(
            *(f"SELECT _id FROM nans WHERE {column} {op} {value}" for op in ("<", ">", "=", "<>")
              for value in ("1", "'NaN'")),
            *(f"SELECT {column} FROM nans ORDER BY {column} {order} LIMIT 6"
              for order in ("", "DESC", "NULLS FIRST", "DESC NULLS LAST")),
            f"SELECT g, min({column}), max({column}), sum({column}) FROM nans GROUP BY g",
            f"SELECT min({column}), max({column}) FROM nans")


def test_a_collections_collation_is_ignored(trial):
    both(trial, "collated", "_id int8, s text",
         [{"_id": i, "s": "aAbB"[i % 4]} for i in range(400)],
         collation={"locale": "en", "strength": 1})
    trial.subject.database.command("create", "collated_view", viewOn="collated", pipeline=[],
                                   collation={"locale": "en", "strength": 1})
    trial.theirs.execute("CREATE VIEW collated_view AS TABLE collated")
    for table in "collated", "collated_view":
        trial.check(f"SELECT _id FROM {table} WHERE s = 'a' OR s < 'B'",
                    f"SELECT s, count(*) FROM {table} GROUP BY s",
                    f"SELECT s FROM {table} ORDER BY s LIMIT 101")


def test_a_sum_that_the_server_would_round_is_done_here(trial):
    both(trial, "huge", "_id int8, n int8, d numeric",
         [{"_id": i, "n": 2**62 + i, "d": Decimal128("1E+33" if i % 2 else "0.001")}
          for i in range(1000)])
    trial.check("SELECT sum(n) FROM huge", "SELECT sum(d) FROM huge")


def test_object_ids_compare_as_their_text(trial):
    both(trial, "oids", "_id text", [{"_id": ObjectId(f"{i:02x}" * 12)} for i in range(0, 256, 9)])
    trial.check(*(f"SELECT _id FROM oids WHERE _id {op} '{value}'" for op in ("<", ">=", "<>", "~~")
                  for value in ("1b" * 12, "1B" * 12, "5", "$x", "a%")))


def test_names_that_look_like_syntax(trial):
    trial.subject.database.command("insert", "odd", documents=[
        {"_id": 1, "a": {"b": 1}}, {"_id": 2, "a.b": 2, 'q"': "$a"}])
    assert trial.ask('SELECT _id, "a.b" FROM odd WHERE "a.b" > 0').rows == [("2", "2")]
    assert trial.ask('SELECT max("q""") FROM odd WHERE "q""" = \'$a\'').rows == [("$a",)]


def test_a_list_that_is_a_parameter_is_pushed(trial):
    sql = "SELECT id FROM many WHERE id = ANY (%s::int[]) ORDER BY id"
    with trial.connect() as connection:
        for ids in [7, None, 3], [9], []:
            found = connection.execute(sql, [ids], prepare=True).fetchall()
            assert found == [(each,) for each in sorted(filter(None, ids))]
        assert '"$in":[7,3]' in str(connection.execute(f"EXPLAIN {sql}", [[7, 3]]).fetchall())


def test_ranges_cover_ids_of_every_type(trial):
    ids = [*range(61000), "text", None, 0.5, ObjectId(), {"a": 1}]
    trial.subject.database.ranged.insert_many({"_id": each, "n": 1} for each in ids)
    gateway = trial.start_gateway(changes={"max-parallel-splits": 4})
    sql = "SELECT sum(n % 2) FROM ranged"
    assert trial.ask(sql, gateway).rows == [(str(len(ids)),)]
    assert trial.scans(sql, gateway)[0]["Splits"] == 3


def test_groups_that_outgrow_the_servers_memory(trial):
    limit = "internalQuerySlotBasedExecutionHashAggApproxMemoryUseInBytesBeforeSpill"
    before = trial.subject.client.admin.command("setParameter", **{limit: 100})["was"]
    try:
        sql = "SELECT grp, count(*) FROM many GROUP BY grp"
        trial.check(sql)
        assert trial.sent_rows(sql) == 7
    finally:
        trial.subject.client.admin.command("setParameter", **{limit: before})


def test_a_lost_cursor_is_an_error(trial):
    with fail_point(trial, failCommands=["getMore"], errorCode=43):
        assert trial.ask("SELECT * FROM many").sqlstate


def test_cancel_kills_a_running_aggregate(trial):
    slow = {"$size": {"$range": [0, {"$add": [500000, "$id"]}]}}
    trial.subject.database.command("create", "slow", viewOn="many",
                                   pipeline=[{"$addFields": {"n": slow}}])
    trial.subject.declare("slow", n="json")
    with trial.connect() as connection, ThreadPoolExecutor() as pool:
        connection.execute("EXPLAIN SELECT FROM slow")
        pending = pool.submit(ask, connection, "SELECT count(n) FROM slow")
        assert eventually(trial.subject.is_busy)
        connection.cancel()
        assert pending.result(30).sqlstate == "57014"
    assert eventually(lambda: not trial.subject.is_busy())


def test_a_silent_server_times_out(trial):
    gateway = trial.start_gateway(changes={"mongodb.socket-timeout": 200})
    with fail_point(trial, failCommands=["aggregate"], blockConnection=True, blockTimeMS=1000):
        assert "did not answer" in trial.ask("SELECT id FROM samples", gateway).message


@pytest.mark.parametrize("authority, host, works", [
    ("server", HOST, True), ("other", HOST, False), ("server", "localhost", False)])
def test_tls_is_verified(trial, authority, host, works):
    subject = trial.subject
    gateway = trial.start_gateway(changes={
        "mongodb.connection-url": subject.url(subject.port, host=host),
        "mongodb.tls.enabled": "true",
        "mongodb.tls.truststore-path": subject.certificates / f"{authority}.crt"})
    answer = trial.ask("SELECT count(note) FROM (SELECT note || '' AS note FROM many) m", gateway)
    assert answer.rows == [("20000",)] if works else answer.sqlstate == "08001", answer.message


def test_one_query_joins_five_kinds_of_source(trial, pg, mysql, sqlite):
    redis = RedisSubject(trial.lab)
    redis.load("five", {"id": "int", "name": "text"}, [(1, "one"), (2, "two"), (99, "far")])
    for source, name in (pg, "pg"), (mysql, "mysql"), (sqlite, "sqlite"):
        source.run("CREATE TABLE five (id int, name varchar(10))",
                   f"INSERT INTO five VALUES (1, '{name}'), (2, NULL), (3, 'x')")
    catalogs = {"pg": pg, "mysql": mysql, "sqlite": sqlite, "redis": redis.properties(redis.port),
                "mongo": trial.subject.properties(trial.subject.port)}
    with Gateway(trial.lab, catalogs) as gateway:
        assert gateway.run("""
            SELECT p.name, m.name, s.name, r.name, d.name
            FROM pg.public.five p JOIN mysql.test.five m USING (id)
            JOIN sqlite.main.five s USING (id) JOIN mongo.test.many d USING (id)
            JOIN redis.default.five r ON r._key = 'five:' || p.id ORDER BY p.id""") == [
            ("pg", "mysql", "sqlite", "one", "tag 1"), (None, None, None, "two", "tag 2")]
    for source in pg, mysql, sqlite:
        source.run("DROP TABLE five")


@pytest.mark.parametrize("rest", ["WHERE a = 5", "WHERE _id IN (1, 2)",
                                  "WHERE a BETWEEN 905 AND 909",
                                  "WHERE f >= 905 AND f < 909 AND u > 1", "WHERE c = 905",
                                  "WHERE _id > 905 AND _id < 909 OR a = 3",
                                  "WHERE f BETWEEN 500 AND 1500 ORDER BY f LIMIT 5",
                                  "WHERE g = 1 AND b = 7",
                                  "WHERE g = 1 ORDER BY b DESC NULLS LAST LIMIT 5",
                                  "ORDER BY a DESC LIMIT 5",
                                  "WHERE a > 50 ORDER BY a LIMIT 5"])
def test_the_search_for_misfits_leaves_indexes_in_use(trial, rest):
    database = trial.subject.database
    if "sought" not in database.list_collection_names():
        database.sought.insert_many({"_id": i, "a": i, "g": i % 2, "b": i, "c": i, "f": i + 0.5,
                                     "u": i} for i in range(2000))
        database.sought.create_index("a")
        database.sought.create_index("f")
        database.sought.create_index("c", collation={"locale": "en"})
        database.sought.create_index([("g", 1), ("b", 1)])
    assert most_examined(trial, "sought", rest) < 30


def test_the_search_for_misfits_leaves_a_wildcard_index_in_use(trial):
    trial.subject.database.wild.insert_many({"_id": i, "a": i} for i in range(200))
    trial.subject.database.wild.create_index("$**")
    assert most_examined(trial, "wild", "WHERE a = 5") < 30


def most_examined(trial, table, rest):
    plan = [row[0] for row in trial.ask(f"EXPLAIN SELECT * FROM {table} {rest}").rows]
    request = next(line for line in plan if "Request:" in line)
    pipeline = json_util.loads(request[request.index("["):request.rindex("]") + 1])
    report = json_util.dumps(trial.subject.database.command(
        "explain", {"aggregate": table, "pipeline": pipeline, "cursor": {}},
        verbosity="executionStats"))
    return max(map(int, re.findall(r'"total(?:Docs|Keys)Examined": (\d+)', report)))
