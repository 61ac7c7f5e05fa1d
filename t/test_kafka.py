"""The kafka connector, beyond what test_conformance.py asks of every source."""

import itertools
import json
import random
import struct
import time
from datetime import datetime, timezone

import psycopg
import pytest

from lib.answers import ask
from lib.conformance import eventually, find_scans
from lib.gateway import Gateway, run_ferryql, write_etc
from lib.kafka import PASSWORD, USER
from lib.lab import HOST, START_SECONDS

pytestmark = pytest.mark.slow
# In 2100, so that retention leaves them alone.
EPOCH = 4102444800000
DESCRIPTIONS = {
    "orders": {"schemaName": "shop", "topicName": "orders.v1",
               "key": {"dataFormat": "raw",
                       "fields": [{"name": "id", "type": "BIGINT", "dataFormat": "LONG"}]},
               "message": {"dataFormat": "json", "fields": [
                   {"name": "city", "type": "VARCHAR", "mapping": "to/city"},
                   {"name": "at", "type": "DATE", "dataFormat": "days-since-epoch"}]}},
    "lines": {"message": {"dataFormat": "csv", "fields": [
        {"name": "word", "type": "varchar", "mapping": "1"},
        {"name": "n", "type": "integer", "mapping": "0"}]}},
    "absent": {},
    "foreign": {"message": {"dataFormat": "avro", "fields": [{"name": "n", "type": "int"}]}},
}


@pytest.fixture(scope="module")
def reader(lab, kafka):
    folder = lab.folder("descriptions")
    for name, parts in DESCRIPTIONS.items():
        (folder / f"{name}.json").write_text(json.dumps({"tableName": name, **parts}))
    described = {**kafka.properties, "kafka.table-description-dir": folder}
    listed = {**described, "kafka.table-names": "shop.orders", "kafka.internal-column-prefix": "k_",
              "kafka.hide-internal-columns": "false"}
    with Gateway(lab, {"k": kafka, "described": described, "listed": listed}) as gateway:
        yield gateway


def messages(reader, topic):
    return [row[0] for row in reader.run(f'SELECT _message FROM k."default".{topic} ORDER BY 1')]


def test_a_topic_without_a_description_shows_the_internal_columns(kafka, reader):
    kafka.create("bare")
    kafka.send("bare", ["héllo"], key="k", timestamp=EPOCH + 5,
               headers=[("a", "1"), ("b", None), ("a", b"\xff")])
    kafka.send("bare", [b"\xff\0", None], timestamp=EPOCH)
    moment = datetime(2100, 1, 1, tzinfo=timezone.utc)
    assert reader.run('TABLE k."default".bare') == [
        (0, 0, False, "héllo", {"a": ["1", "\\xff"], "b": [None]}, 6, False, "k", 1,
         moment.replace(microsecond=5000)),
        (0, 1, False, "\\xff00", {}, 2, False, None, None, moment),
        (0, 2, False, None, {}, None, False, None, None, moment)]


def test_descriptions_cut_keys_and_messages_into_columns(kafka, reader):
    kafka.send(kafka.create("orders.v1"), ['{"to": {"city": "Oslo"}, "at": 1}', None],
               key=struct.pack(">q", -7))
    assert reader.run("SELECT id, city, at::text FROM described.shop.orders") == [
        (-7, "Oslo", "1970-01-02"), (-7, None, None)]
    assert len(reader.run("TABLE listed.shop.orders")[0]) == 13
    assert reader.run("SELECT max(k_partition_offset) FROM listed.shop.orders") == [(1,)]
    assert reader.run("SELECT table_name FROM information_schema.tables "
                      "WHERE table_schema LIKE 'listed%'") == [("orders",)]

    kafka.send(kafka.create("lines"), ['1,"a,b"', "x,c"])
    with pytest.raises(psycopg.DataError, match='column "n".*partition 0, offset 1'):
        reader.run('TABLE described."default".lines')
    assert reader.run('SELECT n, word, _message_corrupt FROM described."default".lines') == [
        (1, "a,b", False), (None, "c", True)]


def test_an_unknown_format_fails_only_its_table(reader):
    with pytest.raises(psycopg.Error, match="foreign.json: unknown dataFormat"):
        reader.run('TABLE described."default"."foreign"')
    assert ("foreign",) in reader.run("SELECT table_name FROM information_schema.tables")


def test_a_read_creates_no_topic(kafka, reader):
    for table in 'described."default".absent', 'k."default".absent':
        with pytest.raises(psycopg.errors.UndefinedTable):
            reader.run(f"TABLE {table}")
    assert "absent" not in kafka.topics()


def random_condition(pick, depth=2):
    if depth and pick.random() < 0.6:
        parts = (random_condition(pick, depth - 1) for _ in range(2))
        return f"{pick.choice(['', '', 'NOT'])} ({pick.choice([' AND ', ' OR ']).join(parts)})"
    column, value = pick.choice([
        ("_partition_id", lambda: pick.randint(-1, 3)),
        ("_partition_offset", lambda: pick.choice([pick.randint(-2, 45), 2**63 - 1])),
        ("_timestamp", lambda: pick.choice(
            ["'infinity'", "'-infinity'"] +
            [f"'2100-01-01 00:00:00.{pick.randint(0, 130) * 500:06}Z'"] * 8))])
    op = pick.choice(["=", "<>", "<", "<=", ">", ">=", "IN", "NOT IN"])
    return f"{column} {op} ({', '.join(str(value()) for _ in range(3 if 'IN' in op else 1))})"


def test_pushdown_is_exact_though_times_are_out_of_order(kafka, reader):
    pick = random.Random(1)
    kafka.create("grid", 3)
    for partition, offset in itertools.product(range(3), range(40)):
        kafka.producer.produce("grid", f"{partition} {offset}", partition=partition,
                               timestamp=EPOCH + offset + pick.randint(0, 20))
    kafka.send("grid", [])
    with reader.connect() as pushed, reader.connect() as plain:
        plain.execute("SET pushdown = off")
        for _ in range(15):
            sql = f'SELECT _message FROM k."default".grid WHERE {random_condition(pick)} ORDER BY 1'
            assert pushed.execute(sql).fetchall() == plain.execute(sql).fetchall(), sql

    def scan(condition):
        plan = reader.run("EXPLAIN (ANALYZE, FORMAT JSON) "
                          f'SELECT _message FROM k."default".grid WHERE {condition}')[0][0][0]
        return next(find_scans(plan["Plan"]))

    narrow = scan("_partition_id = 1 AND _partition_offset BETWEEN 10 AND 11")
    assert (narrow["Actual Rows"], narrow["Splits"]) == (2, 1)
    assert "partitions from 1 to 1, offsets from 10 to 11" in str(narrow)
    assert scan("_timestamp > now() + interval '200 years'")["Actual Rows"] == 0


def test_only_committed_messages_are_read(kafka, reader):
    kafka.create("ledger")
    producer = kafka.new_producer({"transactional.id": "ledger"})
    producer.init_transactions(START_SECONDS)
    for word, end in ("a", producer.commit_transaction), ("b", producer.abort_transaction):
        producer.begin_transaction()
        kafka.send("ledger", [word], producer)
        end(START_SECONDS)
    assert eventually(lambda: messages(reader, "ledger") == ["a"])
    producer.begin_transaction()
    kafka.send("ledger", ["c"], producer)
    assert messages(reader, "ledger") == ["a"]
    producer.commit_transaction(START_SECONDS)
    assert eventually(lambda: messages(reader, "ledger") == ["a", "c"])


def test_offsets_that_compaction_or_retention_emptied_are_passed_over(kafka, reader):
    kafka.create("latest", config={"cleanup.policy": "compact", "segment.ms": 1,
                                   "min.cleanable.dirty.ratio": 0})
    for step, key in enumerate("abbbc"):
        kafka.send("latest", [f"{key}{step}"], key=key)
        time.sleep(0.005)
    assert eventually(lambda: messages(reader, "latest") == ["a0", "b3", "c4"])
    assert reader.run('SELECT _message FROM k."default".latest WHERE _partition_offset < 3') == [
        ("a0",)]
    kafka.send(kafka.create("trimmed"), "abc")
    kafka.trim("trimmed", 0, 2)
    assert messages(reader, "trimmed") == ["c"]


@pytest.mark.parametrize("name, times, start",
                         [("cut", [9, 9, 9, 9], 3), ("mixed", [9, 1, 9, 1], 1)])
def test_a_time_is_found_though_an_earlier_segment_has_lost_it(kafka, reader, name, times, start):
    kafka.create(name, config={"segment.bytes": 150})  # two messages
    for each in times:
        kafka.send(name, ["a"], timestamp=EPOCH + each)
    kafka.trim(name, 0, start)
    assert reader.run(f'SELECT count(*) FROM k."default".{name} '
                      "WHERE _timestamp > '2100-01-01 00:00:00.005Z'") == [(1,)]


def test_the_scans_of_a_statement_end_at_the_same_offsets(kafka, reader):
    kafka.send(kafka.create("growing"), ["a"] * 5000)
    with reader.connect() as connection, connection.transaction():
        connection.execute("SET disabled_rules = 'share_subtrees'")
        connection.execute('DECLARE c CURSOR FOR SELECT _message FROM k."default".growing '
                           'UNION ALL SELECT _key FROM k."default".growing')
        connection.execute("FETCH 1 FROM c")
        kafka.send("growing", ["b"])
        assert len(connection.execute("FETCH ALL FROM c").fetchall()) == 9999


def test_tls_verifies_the_broker(kafka, start_gateway, tmp_path):
    kafka.send(kafka.create("guarded"), ["a"])
    (tmp_path / "client.properties").write_text(
        "security.protocol=SASL_SSL\nsasl.mechanism=PLAIN\nfetch.min.bytes=1\nsasl.jaas.config="
        f"org.apache.kafka.common.security.plain.PlainLoginModule required username='{USER}' "
        f'password="{PASSWORD}";\n')
    untrusted = {**kafka.properties, "kafka.nodes": f"{HOST}:{kafka.tls_port}",
                 "kafka.config.resources": tmp_path / "client.properties"}
    good = {**untrusted, "kafka.ssl.truststore.location": kafka.certificates / "server.crt"}
    misnamed = {**good, "kafka.nodes": f"localhost:{kafka.tls_port}"}
    gateway = start_gateway({
        "good": good, "untrusted": untrusted, "misnamed": misnamed,
        "unnamed": {**misnamed, "kafka.ssl.endpoint-identification-algorithm": "disabled"}})
    with gateway.connect() as connection:
        for name in "good", "unnamed":
            assert len(ask(connection, f'TABLE {name}."default".guarded').rows) == 1
        for name in "untrusted", "misnamed":
            answer = ask(connection, f'TABLE {name}."default".guarded')
            assert answer.sqlstate == "08001" and "certificate" in answer.message, answer.message
    assert PASSWORD not in gateway.process.log()


def test_a_client_certificate_is_presented(kafka, start_gateway, tmp_path):
    kafka.create("mutual")
    folder, pem = kafka.certificates, tmp_path / "client.pem"
    pem.write_text((folder / "server.key").read_text() + (folder / "server.crt").read_text())
    none = {**kafka.properties, "kafka.nodes": f"{HOST}:{kafka.mutual_port}",
            "kafka.security-protocol": "SSL",
            "kafka.ssl.truststore.location": folder / "server.crt"}
    gateway = start_gateway({
        "none": none, "pem": {**none, "kafka.ssl.keystore.location": pem},
        "p12": {**none, "kafka.ssl.keystore.location": folder / "server.p12",
                "kafka.ssl.keystore.type": "pkcs12", "kafka.ssl.keystore.password": PASSWORD}},
        # librdkafka loses an empty key and certificate whenever it reads a PKCS #12 file.
        env={"ASAN_OPTIONS": "detect_leaks=0"})
    with gateway.connect() as connection:
        assert [ask(connection, f'TABLE {name}."default".mutual').sqlstate
                for name in ("none", "pem", "p12")] == ["08001", "", ""]


@pytest.mark.parametrize("keys, words", [
    ({"kafka.sasl.username": "u", "kafka.sasl.password": "hunter2"}, "the protocol has none"),
    ({"kafka.security-protocol": "SASL_SSL", "kafka.sasl.mechanism": "GSSAPI"}, "SCRAM-SHA-256"),
    ({"kafka.security-protocol": "sasl_ssl"}, "needs a user"),
    ({"kafka.ssl.truststore.location": "ca.pem"}, "has no TLS"),
    ({"kafka.security-protocol": "SSL", "kafka.ssl.truststore.type": "JKS"}, "PEM"),
    ({"kafka.table-description-supplier": "CONFLUENT"}, "schema registry"),
])
def test_settings_that_cannot_be_honoured_are_refused(kafka, tmp_path, keys, words):
    write_etc(tmp_path, {"k": {**kafka.properties, **keys}})
    done = run_ferryql("check", "--etc", tmp_path, "--data", tmp_path)
    assert done.returncode and words in done.stdout + done.stderr
    assert "hunter2" not in done.stdout + done.stderr
