"""The hive connector, on tables that Spark and Trino wrote into a real metastore."""

import json
import random
from datetime import date
from pathlib import Path

import pytest

from lib import warehouse
from lib.answers import ask, difference
from lib.conformance import PUSH_ALL, eventually, on
from lib.gateway import Gateway
from lib.hive_text import TEXT_CASES, make_text_table
from lib.metastore import HIVE, TEXT_INPUT, Proxy, storage
from lib.thrift import I32, Number
from lib.warehouse import FORMATS, POSTGRESQL, TRINO, select_old_days, select_rows, spark_folder

pytestmark = pytest.mark.slow

QUERIES = [
    "SELECT * FROM {}",
    "SELECT id FROM {} WHERE region = 'a/b=c d%+é'",
    "SELECT id FROM {} WHERE region IS NULL AND day IS NULL",
    "SELECT id, name FROM {} WHERE day > '2024-01-01' AND code = 'é'",
    "SELECT id FROM {} WHERE born < '1970-01-01' AND seen < '1970-01-01' OR price > 20",
    "SELECT region, count(*), sum(huge), max(owner ->> 'name') FROM {} GROUP BY 1",
    "SELECT t.id, r.manager FROM {} t JOIN OTHER.regions r USING (region) WHERE r.size > 1"]
REGIONS = ("SELECT * FROM (VALUES ('north', 'Ann', 2), ('south', 'Bo', 3), "
           "('a/b=c d%+é', 'Cy', 1)) AS t (region, manager, size)")


@pytest.fixture(scope="module")
def copies(reference):
    reference.run("CREATE SCHEMA warehouse",
                  f"CREATE TABLE warehouse.rows AS {select_rows(POSTGRESQL)}",
                  f"CREATE TABLE warehouse.old AS {select_old_days()}",
                  f"CREATE TABLE warehouse.regions AS {REGIONS}", "ANALYZE warehouse.regions")
    yield reference
    reference.run("DROP SCHEMA warehouse CASCADE")


@pytest.fixture(scope="module")
def hive(lab, metastore, copies):
    with Gateway(lab, {"hive": metastore.properties(), "pg": copies}) as gateway:
        yield gateway


def check(gateway, copies, table, queries=QUERIES, copy="rows"):
    """Three times, since the third reads the cache of decoded columns."""
    with gateway.connect() as ours, copies.connect() as theirs:
        for sql in queries:
            expected = ask(theirs, sql.format(f"warehouse.{copy}").replace("OTHER", "warehouse"))
            assert expected.rows, expected.message
            own = sql.format(f"hive.default.{table}")
            for setting in "on", "off", "on":
                ours.execute(f"SET pushdown = {setting}")
                got = ask(ours, own.replace("OTHER", "pg.warehouse"))
                assert not difference(expected, got, False), own


def failure(gateway, sql):
    answer = gateway.ask(sql)
    return f"{answer.sqlstate} {answer.message}"


def written(table, partition=""):
    return spark_folder() / "warehouse" / table / partition


@pytest.mark.parametrize("table", ["spark_own", "spark_plain", *(
    f"{writer}_{form}" for writer in ("spark", "hive") for form in FORMATS)])
def test_tables_that_spark_wrote(hive, copies, table):
    check(hive, copies, table)


@pytest.mark.parametrize("table", ["spark_orc", "spark_parquet", "int96", "micros",
                                   *(f"hive_{form}" for form in FORMATS)])
def test_dates_before_1582(hive, copies, table):
    check(hive, copies, f"old_{table}", copy="old", queries=[
        "SELECT * FROM {}", "SELECT t FROM {} WHERE d = '0001-01-01'",
        "SELECT d FROM {} WHERE t < '0001-01-02'", "SELECT t FROM {} WHERE d = '1582-10-04'"])


def test_text_that_hive_escaped(hive):
    assert sorted(hive.run("SELECT * FROM hive.other.escaped")) == [
        (text, [text, text]) for text in sorted(warehouse.AWKWARD_TEXTS)]


def test_the_writers_time_zone(start_gateway, metastore):
    gateway = start_gateway({"hive": {**metastore.properties(), "hive.parquet.time-zone": "GMT+8"}})
    assert gateway.run("SELECT seen::text FROM hive.default.spark_parquet WHERE id = 1") == [
        ("2024-02-29 20:30:45.123456",)]


def test_spark_tables_moved_to_hdfs_and_s3(start_gateway, metastore, copies, hdfs, s3):
    for form in FORMATS:
        name, source = f"spread_{form}", f"spark_{form}"
        table = metastore.call("get_table", "default", source)
        metastore.call("create_table", {**table, 1: name})
        partitions = metastore.call("get_partitions_by_names", "default", source,
                                    metastore.partition_names(source))
        for partition, system in zip(partitions, (hdfs, s3, s3, None)):
            if system:
                folder = Path(partition[6][2].removeprefix("file:"))
                key = f"spread/{folder.relative_to(written(''))}"
                system.put_folder(key, folder)
                partition[6][2] = system.location(key).replace("s3:", "s3a:")
            metastore.add_partition(name, partition[1], partition[6])
    catalog = {**metastore.properties(), **hdfs.properties(), **s3.properties()}
    gateway = start_gateway({"hive": catalog, "pg": copies})
    for form in FORMATS:
        check(gateway, copies, f"spread_{form}")


@pytest.fixture
def trino(trial, metastore, s3):
    if ["hive"] not in trial.subject.run("SHOW CATALOGS"):
        keys = {"hive.metastore.uri": metastore.properties()["hive.metastore.uri"],
                "hive.metastore-timeout": "60s", "hive.security": "allow-all",
                "hive.non-managed-table-writes-enabled": "true",
                "hive.timestamp-precision": "MICROSECONDS",
                "hive.temporary-staging-directory-enabled": "false",
                **{f"hive.{key}": value for key, value in s3.properties().items()}}
        trial.subject.run("CREATE CATALOG hive USING hive WITH ({})".format(
            ", ".join(f"\"{key}\" = '{value}'" for key, value in keys.items())))
    return trial.subject


@on("trino")
def test_tables_that_trino_wrote(lab, trino, start_gateway, metastore, copies, hdfs, s3):
    def plain(sql):
        """Trino writes only ASCII in a partition's key."""
        return sql.replace("+é", "+")

    copies.run(f"CREATE TABLE warehouse.plain AS {plain(select_rows(POSTGRESQL))}")
    places = {"disk": f"file://{lab.folder('trino')}", "hdfs": hdfs.location("trino"),
              "s3": s3.location("trino").replace("s3:", "s3a:")}
    tables = [(form, place) for form in FORMATS for place in places] + [("json", "disk")]
    for form, place in tables:
        trino.run(f"CREATE TABLE hive.default.trino_{form}_{place} WITH (format = '{form}', "
                  f"partitioned_by = ARRAY['region', 'day'], "
                  f"external_location = '{places[place]}/{form}') AS {plain(select_rows(TRINO))}")
    catalog = {**metastore.properties(), **hdfs.properties(), **s3.properties()}
    gateway = start_gateway({"hive": catalog, "pg": copies})
    for form, place in tables:
        check(gateway, copies, f"trino_{form}_{place}", list(map(plain, QUERIES)), "plain")


@on("trino")
def test_trino_reads_odd_text_as_we_expect(lab, trino, metastore):
    for name, case in TEXT_CASES.items():
        if case.trino_agrees:
            make_text_table(lab, metastore, f"asked_{name}", case)
            rows = trino.run(f"TABLE hive.default.asked_{name}")
            assert rows == [list(row) for row in case.rows], name


@pytest.mark.parametrize("name", TEXT_CASES)
def test_odd_text(lab, hive, metastore, name):
    make_text_table(lab, metastore, name, TEXT_CASES[name])
    assert hive.run(f"SELECT * FROM hive.default.{name}") == TEXT_CASES[name].rows


@pytest.mark.parametrize("footer", [0, 3])
def test_long_text_with_a_header(lab, hive, metastore, footer):
    folder, count = lab.folder("long"), 300000
    (folder / "a").write_text(
        "id\r\n--\r\n" + "".join(f"{i},padding padding\r\n" for i in range(count)))
    metastore.create_table(
        f"long_{footer}", storage({"id": "int"}, folder, serde={"field.delim": ","}),
        parameters={"skip.header.line.count": "2", "skip.footer.line.count": str(footer)})
    kept = count - footer
    assert hive.run(f"SELECT count(*), sum(id) FROM hive.default.long_{footer}") == [
        (kept, sum(range(kept)))]


@pytest.mark.parametrize("form, serde", [
    ("text", {}), ("text", {"escape.delim": "\\"}), ("csv", {})])
def test_any_line_is_one_row(lab, hive, metastore, form, serde):
    rng, folder = random.Random(5), lab.folder("noise")
    parts = [*"\1\1\2\3\4,,\"\"\\ .-e=é", "\\N", "1", "0" * 20, "9" * 19, "2024-01-01", " 10:00:00"]
    lines = ["".join(rng.choices(parts, k=rng.randrange(40))) for _ in range(5000)]
    (folder / "a").write_text("\n".join(lines) + "\n")
    kinds = ["map<string,struct<a:array<timestamp>,b:uniontype<int,binary>>>",
             "array<decimal(5,2)>", "char(2)", "binary", "date", "float", "bigint"]
    for turn in range(3):
        rng.shuffle(kinds)
        name = f"noise_{form}_{len(serde)}_{turn}"
        metastore.create_table(name, storage(dict(zip("abcdefg", kinds)), folder, form, serde))
        answer = hive.ask(f"TABLE hive.default.{name}")
        assert len(answer.rows) == len(lines), answer.message


@pytest.mark.parametrize("number, form, data, words", [
    (1, "text", b"1\1a\n2\1\xff\n", 'column "s": line 2: invalid byte sequence'),
    (2, "json", b'{"id": 1}\n{"id": \n', "line 2: it is not one whole JSON object"),
    (3, "json", b'{"id": "one"}\n', 'column "id": line 1: a JSON value is not of type integer'),
    (4, "parquet", b"1\1a\n", "it does not end as a Parquet file does")])
def test_a_bad_file_is_named(lab, hive, metastore, number, form, data, words):
    folder = lab.folder("bad")
    (folder / "part").write_bytes(data)
    metastore.create_table(f"bad_{number}", storage({"id": "int", "s": "string"}, folder, form))
    message = failure(hive, f"SELECT * FROM hive.default.bad_{number}")
    assert str(folder / "part") in message and words in message


def test_a_format_and_schema_for_each_partition(lab, hive, metastore):
    folder = lab.folder("mixed")
    (folder / "0").write_text("7\1" "1.9\1" "8\n")
    first = {"id": "int", "tiny": "tinyint"}
    metastore.create_table("mixed", storage(first, lab.folder("top")), {"k": "int"})
    metastore.add_partition("mixed", ["1"], storage(first, folder))
    for key, form in ("2", "orc"), ("3", "parquet"):
        place = written(f"spark_{form}", "region=north/day=2024-01-02")
        metastore.add_partition("mixed", [key], storage(first, place, form))
    metastore.set_columns("mixed",
                          {"id": "bigint", "tiny": "double", "big": "bigint", "new": "string"})
    assert hive.run("SELECT id, tiny, big, k FROM hive.default.mixed ORDER BY k") == [
        (7, 1.0, None, 1), (3, 0.0, 0, 2), (3, 0.0, 0, 3)]
    assert hive.run("SELECT count(new) FROM hive.default.mixed WHERE k <> 2") == [(0,)]


@pytest.mark.parametrize("form, by_name", [("orc", False), ("parquet", True)])
def test_columns_by_name_or_position(start_gateway, metastore, form, by_name):
    place = written(f"spark_{form}", "region=north/day=2024-01-02")
    metastore.create_table(f"renamed_{form}", storage({"tiny": "int", "b": "int"}, place, form))
    key = f"hive.{form}.use-column-names"
    gateway = start_gateway({"usual": metastore.properties(),
                             "other": {**metastore.properties(), key: str(not by_name).lower()}})
    rows = {True: [(0, None)], False: [(3, 0)]}
    assert gateway.run(f"SELECT * FROM usual.default.renamed_{form}") == rows[by_name]
    assert gateway.run(f"SELECT * FROM other.default.renamed_{form}") == rows[not by_name]


@pytest.mark.parametrize("form", ["parquet", "orc"])
def test_unmarked_bytes_read_as_strings(start_gateway, metastore, form):
    place = written(f"spark_{form}", "region=north/day=2024-01-01")
    metastore.create_table(f"unmarked_{form}", storage({"bytes": "string"}, place, form))
    gateway = start_gateway({
        "hive": {**metastore.properties(), "hive.orc.use-column-names": "true"},
        "lake": {"connector.name": "files", "files.location": written(f"spark_{form}"),
                 "files.column-types": f"spark_{form}.bytes text"}})
    for rest in f"hive.default.unmarked_{form}", f"lake.public.spark_{form} WHERE id < 3":
        assert gateway.run(f"SELECT bytes FROM {rest} ORDER BY 1") == [("raw",), ("é",)]


@pytest.mark.parametrize("name, changes, words", [
    ("acid", {"parameters": {"transactional": "TRUE"}, "form": "orc"},
     "a transactional Hive table"),
    ("iceberg", {"parameters": {"table_type": "ICEBERG"}}, "an Iceberg table"),
    ("delta", {"parameters": {"spark.sql.sources.provider": "DELTA"}}, "a Delta Lake table"),
    ("handled", {"parameters": {"storage_handler": "x.HBaseHandler"}}, "x.HBaseHandler"),
    ("hudi", {"form": ("org.apache.hudi.hadoop.HoodieParquetInputFormat", "x")}, "a Hudi table"),
    ("regex", {"form": (TEXT_INPUT, HIVE + "serde2.RegexSerDe")}, "RegexSerDe"),
    ("links", {"form": ("x.SymlinkTextInputFormat", HIVE + "serde2.lazy.LazySimpleSerDe")},
     "SymlinkTextInputFormat"),
    ("logged", {"folder": "_delta_log"}, "a Delta Lake table"),
    ("deltas", {"folder": "delta_0000001_0000001"}, "a transactional Hive table"),
    ("spark_view", None, "is a view"), ("spark_csv", None, "Spark data source csv")])
def test_what_would_be_misread_is_refused(lab, hive, metastore, name, changes, words):
    if changes:
        folder = lab.folder(name)
        (folder / changes.get("folder", "")).mkdir(exist_ok=True)
        stored = storage({"id": "int"}, folder, changes.get("form", "text"))
        # The metastore wants buckets and ORC's writer of a transactional table.
        stored |= {4: HIVE + "ql.io.orc.OrcOutputFormat", 6: Number(I32, 2), 8: ["id"]}
        metastore.create_table(name, stored, parameters=changes.get("parameters"))
    message = failure(hive, f"SELECT count(*) FROM hive.default.{name}")
    assert message.startswith("0A000") and f'"{name}"' in message and words in message


def test_subfolders_and_missing_folders(lab, start_gateway, metastore):
    folder, gone = lab.folder("deep"), lab.folder("gone")
    for path, number in ("a", 1), ("HIVE_UNION_SUBDIR_1/a", 2), ("_temporary/a", 4), (".a.crc", 8):
        (folder / path).parent.mkdir(exist_ok=True)
        (folder / path).write_text(f"{number}\n")
    metastore.create_table("deep", storage({"n": "int"}, folder))
    metastore.create_table("gone", storage({"n": "int"}, gone))
    gone.rmdir()
    keys, key = metastore.properties(), "hive.recursive-directories"
    gateway = start_gateway({"usual": keys, "deep": {**keys, key: "true"}, "flat": {
        **keys, key: "false", "hive.ignore-absent-partitions": "true"}})
    total = "SELECT sum(n) FROM {}.default.deep"
    assert gateway.run(total.format("usual")) == [(3,)]
    (folder / "extra").mkdir()
    (folder / "extra/a").write_text("16\n")
    assert key in failure(gateway, total.format("usual"))
    assert [gateway.run(total.format(name)) for name in ("deep", "flat")] == [[(19,)], [(1,)]]
    assert f'"{gone}" of table "gone" does not exist' in failure(
        gateway, "TABLE usual.default.gone")
    assert gateway.run("TABLE flat.default.gone") == []


def test_the_gateways_own_files_are_not_tables(lab, hive, metastore):
    link = lab.folder("link") / "settings"
    link.symlink_to(hive.etc / "catalog")
    for number, place in enumerate([hive.etc, hive.data, link, link / "pg.properties"]):
        metastore.create_table(f"prying_{number}", storage({"line": "string"}, lab.folder("top")),
                               {"k": "int"})
        metastore.add_partition(f"prying_{number}", ["1"], storage({"line": "string"}, link.parent))
        partition = metastore.call("get_partition", "default", f"prying_{number}", ["1"])
        partition[6][2] = f"file://{place}"
        metastore.call("alter_partition", "default", f"prying_{number}", partition)
        assert failure(hive, f"TABLE hive.default.prying_{number}").startswith("42501")


@pytest.fixture(scope="module")
def days(lab, metastore):
    """A table with one row in each of the 28 partitions of a February."""
    top = lab.folder("days")
    metastore.create_table("days", storage({"n": "int"}, top), {"day": "date"})
    for n in range(1, 29):
        (top / str(n)).mkdir()
        (top / str(n) / "a").write_text(f"{n}\n" * 500)
        metastore.add_partition("days", [str(date(2023, 2, n))],
                                storage({"n": "int"}, top / str(n)))
    return "hive.default.days"


@pytest.mark.parametrize("rest, wanted", [
    ("WHERE day BETWEEN '2023-02-03' AND '2023-02-05'", [3, 4, 5]),
    ("WHERE extract(dow FROM day) = 0 AND n > 0", [5, 12, 19, 26]),
    ("JOIN pg.warehouse.regions ON day = DATE '2023-02-10' + size", [11, 12, 13])])
def test_only_matching_partitions_are_asked_for(start_gateway, metastore, copies, days, rest,
                                                wanted):
    with Proxy(metastore) as proxy:
        keys = {**metastore.properties(proxy.port), "hive.metastore.partition-batch-size.max": 2}
        gateway = start_gateway({"hive": keys, "pg": copies})
        sql = f"SELECT DISTINCT n FROM {days} {rest} ORDER BY 1"
        gateway.run(sql)
        proxy.calls.clear()
        assert gateway.run(PUSH_ALL, sql) == [(n,) for n in wanted]
        batches = [call[3] for call in proxy.asked("get_partitions_by_names")]
        assert sum(batches, []) == [f"day={date(2023, 2, n)}" for n in wanted] and len(batches) == 2


def test_changes_are_seen_unless_a_lifetime_is_set(lab, start_gateway, metastore):
    folders = [lab.folder("changing") for _ in range(3)]
    for folder in folders[1:]:
        (folder / "a").write_text("1\1x\n")
    metastore.create_table("changing", storage({"n": "int"}, folders[0]), {"k": "string"})
    metastore.add_partition("changing", ["a"], storage({"n": "int"}, folders[1]))
    keys = metastore.properties()
    gateway = start_gateway({"fresh": keys, "kept": {**keys, "hive.metastore-cache-ttl": "1h"},
                             "brief": {**keys, "hive.metastore-cache-ttl": "300ms"}})

    def total(catalog):
        return gateway.run(f"SELECT sum(n) FROM {catalog}.default.changing")[0][0]

    assert [total("fresh"), total("kept"), total("brief")] == [1, 1, 1]
    metastore.add_partition("changing", ["b"], storage({"n": "int"}, folders[2]))
    assert [total("fresh"), total("kept")] == [2, 1] and eventually(lambda: total("brief") == 2)
    (folders[2] / "b").write_text("10\n")
    metastore.drop_partition("changing", ["a"])
    assert total("fresh") == 11
    metastore.set_columns("changing", {"n": "int", "s": "string"})
    assert gateway.run("SELECT * FROM fresh.default.changing WHERE n = 1") == [(1, None, "b")]


def test_estimates(hive, days):
    def estimate(sql):
        plan = hive.run(f"EXPLAIN (FORMAT JSON) {sql}")[0][0]
        return (json.loads(plan) if isinstance(plan, str) else plan)[0]["Plan"]["Plan Rows"]

    assert estimate(f"TABLE {days}") == pytest.approx(28 * 500, rel=0.1)
    assert estimate(f"SELECT DISTINCT day FROM {days}") == 28
    assert estimate("TABLE hive.default.spark_plain") == len(warehouse.ROWS)


def test_listings_take_few_calls(start_gateway, metastore):
    with Proxy(metastore) as proxy:
        gateway = start_gateway({"hive": metastore.properties(proxy.port)})
        tables = gateway.run("SELECT table_schema, table_name, table_type "
                             "FROM information_schema.tables WHERE table_schema LIKE 'hive%'")
        assert {("hive__other", "escaped", "BASE TABLE"),
                ("hive__default", "spark_view", "VIEW")} <= set(tables)
        columns = gateway.run("SELECT table_name, column_name, data_type FROM "
                              "information_schema.columns WHERE table_schema = 'hive__default'")
        assert {("spark_own", "price", "numeric"), ("spark_orc", "day", "date"),
                ("spark_view", "id", "integer")} <= set(columns)
        assert len(proxy.calls) < 30 and not proxy.asked("get_table_req")
        assert "42P01" in failure(gateway, "TABLE hive.default.nix")


def test_an_index_on_a_partitioned_table(start_gateway, metastore, days):
    gateway = start_gateway({"hive": metastore.properties()})
    gateway.run(f"CREATE INDEX by_n USING bloom ON {days} (n) WHERE day < '2023-02-20'")
    assert gateway.run(f"SELECT DISTINCT day FROM {days} WHERE n IN (7, 27) ORDER BY 1") == [
        (date(2023, 2, 7),), (date(2023, 2, 27),)]
