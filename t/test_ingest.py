"""Tables of a store that follow a topic."""

import json
import signal
import threading
import time
from decimal import Decimal

import psycopg
import pytest

from lib.conformance import eventually
from lib.gateway import Gateway, add_user, peak_megabytes, run_ferryql, write_etc
from lib.kafka import BrokerRelay
from lib.lab import HOST, START_SECONDS, wait_until
from lib.web import Web

pytestmark = pytest.mark.slow


def catalogs(kafka):
    return {"events": kafka, "store": {"connector.name": "store"}}


@pytest.fixture(scope="module")
def shared(lab, kafka):
    with Gateway(lab, catalogs(kafka)) as gateway:
        yield gateway


def following(topic, **options):
    options = {"catalog": "events", "topic": topic, **options}
    return ", ".join(f"kafka_{name} = '{value}'" for name, value in options.items())


class Followed:
    """A topic, and a table of the same name that follows it."""

    def __init__(self, kafka, gateway, name, columns="n int", partitions=1, **options):
        self.kafka, self.gateway, self.name = kafka, gateway, kafka.create(name, partitions)
        self.run(f"CREATE TABLE {name} ({columns}) WITH ({following(name, **options)})")

    def run(self, sql):
        return self.gateway.run(sql, dbname="store")

    def alter(self, change):
        self.run(f"ALTER TABLE {self.name} {change}")

    def send(self, *messages, **options):
        self.kafka.send(self.name, messages, **options)

    def count(self, numbers, **options):
        self.send(*(json.dumps({"n": n}) for n in numbers), **options)

    def comes_to(self, expected, sql="SELECT * FROM {} ORDER BY 1"):
        eventually(lambda: self.run(sql.format(self.name)) == expected, 30)
        assert self.run(sql.format(self.name)) == expected

    def holds(self, numbers):
        self.comes_to([(n,) for n in numbers])

    def shows(self, columns, *expected):
        self.comes_to([expected] if expected else [],
                      f"SELECT {columns} FROM system.runtime.ingest WHERE table_name = '{{}}'")

    def rejects(self, count):
        self.comes_to([(count,)], "SELECT count(*) FROM {}_rejects")
        return self.run(f"SELECT partition_offset, message, reason FROM {self.name}_rejects "
                        "ORDER BY 1")


def test_json_messages_become_rows_or_rejects(kafka, shared):
    table = Followed(kafka, shared, "clicks", "id int NOT NULL, code varchar(2), tags text[], "
                     "price numeric(6,2), _partition_offset bigint, _key text")
    bad = {'{"id": 1': "not one whole JSON object", "[1]": "not one whole JSON object",
           '{"id": 1,}': "json", '{"id": "x"}': 'column "id": invalid input syntax',
           '{"id": 3000000000}': "out of range", '{"code": "NO"}': "not-null",
           '{"id": 1, "code": "NOR"}': "too long", '{"id": 1, "price": 1e9}': "overflow",
           '{"id": 1, "code": "\\u0000"}': 'column "code"', b'{"code": "\xff"}': "UTF8",
           None: "empty"}
    table.send('{"id": 1, "code": "NA", "tags": ["a", null], "price": 1.005, "more": {}}',
               '{\n"ID": "2", "Code": "no", "code": "é\\n"}\n', *bad,
               '{"i": 0, "idd": 0, "i\\u0064": 3, "id\\"": 0}', key="k")
    table.comes_to([(1, "NA", ["a", None], Decimal("1.01"), 0, "k"), (2, "é\n", None, None, 1, "k"),
                    (3, None, None, None, len(bad) + 2, "k")])
    rejects = table.rejects(len(bad))
    assert [offset for offset, *_ in rejects] == list(range(2, len(bad) + 2))
    for (_, message, reason), (sent, words) in zip(rejects, bad.items()):
        assert message == ("\\x" + sent.hex() if isinstance(sent, bytes) else sent)
        assert words in reason
    table.shows("topic, state, lag, rows, rejects, last_error", "clicks", "running", 0, 3, len(bad),
                None)
    metrics = Web(shared).get("/metrics").text
    for name, value in ("up", 1), ("lag", 0), ("rows_total", 3), ("rejects_total", len(bad)):
        assert f'ferryql_ingest_{name}{{table="store.public.clicks"}} {value}\n' in metrics


def test_csv_fields_keep_their_columns_through_changes(kafka, shared):
    table = Followed(kafka, shared, "sales", "a int, b text, c text", format="CSV", delimiter=";")
    table.send('1;"x;""y\n";\r\n', '\ufeff2;"";z', "3;x", "4;x;y;z", '5;"x;y', "6;x;y\n7;x;y")
    table.comes_to([(1, 'x;"y\n', None), (2, "", "z")])
    assert [reason for *_, reason in table.rejects(4)] == [
        "the message has 2 fields where 3 are expected",
        "the message has 4 fields where 3 are expected", "a quote is never closed",
        "the message has more than one row"]
    table.run("TRUNCATE sales")
    for change in "ADD d int", "DROP b", "RENAME c TO e", "RENAME d TO f":
        table.alter(change)
    table.send("8;b;c", "9;b;c;1")
    table.comes_to([(8, "c", None), (9, "c", 1)])


def test_json_keys_keep_their_columns_through_changes(kafka, shared):
    table = Followed(kafka, shared, "visits", "a int, b int, user_id int",
                     fields='{"who": "user_id"}')
    for change in "RENAME a TO z", "DROP b", "ADD c int", "RENAME TO stays":
        table.alter(change)
    table.send('{"a": 1, "b": 2, "c": 3, "who": 4}', "bad")
    table.comes_to([(1, 4, 3)], "TABLE stays")
    assert table.rejects(1)[0][:2] == (1, "bad")


def test_a_message_meets_the_columns_that_there_were_when_it_was_sent(kafka, shared):
    table = Followed(kafka, shared, "reshaped", "n int, c int")
    for n in range(3):
        table.count([-1])
        table.alter("DROP c")
        table.alter("ADD c int")
        table.send(json.dumps({"n": n, "c": n}))
        table.comes_to([(n,)], f"SELECT c FROM {{}} WHERE n = {n}")
    table.shows("rows, last_error", 6, None)


def test_a_row_that_only_the_store_refuses_is_rejected(kafka, shared):
    table = Followed(kafka, shared, "eras", "at timestamp")
    table.alter("SET (rollup_years = 'date_trunc(''year'', at)')")
    table.send(*(json.dumps({"at": "4714-12-01 BC" if n == 5 else "2000-01-01"}) for n in range(9)))
    table.comes_to([(8,)], "SELECT count(*) FROM {}")
    [(offset, _, reason)] = table.rejects(1)
    assert offset == 5 and "timestamp out of range" in reason


def test_short_messages_for_long_values_take_little_memory(kafka, start_gateway):
    gateway = start_gateway(catalogs(kafka))
    table = Followed(kafka, gateway, "padded", "wide char(100000), n int")
    table.send(*['{"wide": "", "n": "x"}'] * 3000)
    table.shows("rejects", 3000)
    assert peak_megabytes(gateway) < 150


def test_ingest_stops_and_resumes_by_its_options(kafka, shared):
    table = Followed(kafka, shared, "pauses")
    table.count([1])
    table.holds([1])
    table.alter("RESET (kafka_topic)")
    table.count([2])
    table.shows("state")
    table.holds([1])
    table.alter("SET (kafka_topic = 'pauses')")
    table.holds([1, 2])
    kafka.grow("pauses", 2)
    table.count([3], partition=1)
    table.holds([1, 2, 3])

    table.run("DROP TABLE pauses")
    table.run(f"CREATE TABLE pauses (n int) WITH ({following('pauses', start='latest')})")
    table.count([4])
    table.holds([4])
    table.run("DROP TABLE pauses")
    table.shows("state")


def test_aborted_messages_and_markers_leave_no_rows_and_no_lag(kafka, shared):
    table = Followed(kafka, shared, "postings")
    producer = kafka.new_producer({"transactional.id": "postings"})
    producer.init_transactions(START_SECONDS)
    for n, end in (1, producer.abort_transaction), (2, producer.commit_transaction):
        producer.begin_transaction()
        table.count([n], producer=producer)
        end(START_SECONDS)
    table.holds([2])
    table.shows("lag, rows", 0, 1)


def remove_unread(table):
    table.count([3, 4, 5])
    table.kafka.trim(table.name, 0, 4)
    return [5], "offsets 2 to 3 of partition 0"


def make_anew(table):
    table.kafka.delete(table.name)
    time.sleep(0.15)  # a fetch that is under way must end
    table.kafka.create(table.name)
    table.count([7, 8, 9])
    return [7, 8, 9], "made anew"


@pytest.mark.parametrize("harm", [remove_unread, make_anew])
def test_a_gap_stops_ingest_until_it_is_accepted(kafka, shared, harm):
    table = Followed(kafka, shared, harm.__name__)
    table.count([1, 2])
    table.holds([1, 2])
    table.alter("RESET (kafka_topic)")
    table.shows("state")
    rest, words = harm(table)
    table.alter(f"SET (kafka_topic = '{table.name}')")
    table.shows(f"state, last_error ~ '{words}', hint ~ 'kafka_on_gap'", "failing", True, True)
    assert f'ingest_up{{table="store.public.{table.name}"}} 0' in Web(shared).get("/metrics").text
    assert words in shared.process.log()
    table.holds([1, 2])
    table.alter("SET (kafka_on_gap = 'continue')")
    table.holds([1, 2, *rest])
    [(offset, message, reason)] = table.rejects(1)
    assert (offset, message) == (2, None) and words in reason


def test_a_topic_that_is_made_anew_under_a_running_ingest_is_noticed(kafka, shared):
    table = Followed(kafka, shared, "reborn", partitions=2, on_gap="continue")
    table.count([1], partition=0)
    table.count([2], partition=1)
    table.holds([1, 2])
    make_anew(table)
    table.holds([1, 2, 7, 8, 9])
    table.alter("SET (kafka_format = 'json')")
    table.count([10])
    table.holds([1, 2, 7, 8, 9, 10])
    assert all("made anew" in reason for *_, reason in table.rejects(2))


def test_each_message_counts_once_through_all_upheavals(kafka, lab, start_gateway):
    gateway = start_gateway(catalogs(kafka))
    table = Followed(kafka, gateway, "steady", partitions=3)
    sent, done = 0, threading.Event()

    def produce():
        nonlocal sent
        while not done.wait(0.01):
            table.send(*(json.dumps({"n": n}) for n in range(sent, sent + 20)), "bad")
            sent += 20

    def await_more():
        before = sent
        wait_until(lambda: table.run("SELECT count(*) FROM steady")[0][0] > before)

    def start_another(*args):
        gateway.process = lab.start([*argv, *args], lab.folder("gateway"))
        wait_until(lambda: "listening" in gateway.process.log())

    argv, producer = gateway.process.argv, threading.Thread(target=produce)
    producer.start()
    try:
        await_more()
        write_etc(gateway.etc, {"events": {**kafka.properties, "kafka.request-timeout": "50s"}})
        run_ferryql("reload", "--data", gateway.data, check=True)
        await_more()
        gateway.process.popen.send_signal(signal.SIGKILL)
        gateway.process.popen.wait()
        start_another()
        await_more()
        old = gateway.process
        start_another("--takeover")
        old.wait_for_success()
        with Gateway(lab, catalogs(kafka), data=gateway.data):
            await_more()
            await_more()
    finally:
        done.set()
        producer.join()
    table.count([sent])
    table.holds(range(sent + 1))
    assert {message for _, message, _ in table.rejects(sent // 20)} == {"bad"}


def test_ingest_fails_while_no_broker_answers_and_then_goes_on(kafka, start_gateway):
    with BrokerRelay(kafka.port) as relay:
        events = {**kafka.properties, "kafka.nodes": f"{HOST}:{relay.port}"}
        table = Followed(kafka, start_gateway(catalogs(events)), "outage")
        table.count([1])
        table.holds([1])
        relay.die_after(1)
        table.shows("state", "failing")
        table.count([2])
        relay.heal()
        table.holds([1, 2])


@pytest.mark.parametrize("options, words", [
    (following("nowhere"), 'topic "nowhere" does not exist'),
    (following("t", catalog="store"), "has no topics"),
    (following("t", catalog="x"), 'catalog "x" does not exist'),
    ("kafka_topic = 't'", "kafka_catalog"),
    (following("t", format="avro"), "kafka_format"),
    (following("t", topik="t"), "unrecognized parameter"),
    (following("t", delimiter=";;"), "kafka_delimiter"),
    (following("t", fields='{"a": "missing"}'), "names no column"),
    (following("t", fields="a, b"), "JSON object"),
])
def test_bad_options_are_refused(shared, options, words):
    with pytest.raises(psycopg.Error, match=words):
        shared.run(f"CREATE TABLE store.public.refused (n int) WITH ({options})")


def test_a_materialized_view_follows_no_topic(kafka, shared):
    with pytest.raises(psycopg.Error, match="kafka_|follow a topic"):
        shared.run("CREATE MATERIALIZED VIEW store.public.seen "
                   f"WITH ({following(kafka.create('seen'))}) AS SELECT 1 AS n")


def test_following_needs_the_right_to_read_the_topic(kafka, lab, start_gateway):
    data = lab.folder("data")
    for user in "bob", "eve":
        add_user(data, user)
    gateway = start_gateway(catalogs(kafka), args=(), data=data)
    (gateway.etc / "access.sql").write_text(
        'GRANT SELECT, CREATE, INSERT, DELETE ON store TO bob, eve; '
        'GRANT SELECT ON events."default".granted TO bob; '
        'GRANT SELECT (_key) ON events."default".withheld TO bob;')
    for topic in "granted", "withheld":
        kafka.create(topic)
    with gateway.connect("store", user="bob", password="x") as bob:
        bob.execute(f"CREATE TABLE mine (n int) WITH ({following('granted')})")
        for topic in "withheld", "nowhere":
            with pytest.raises(psycopg.errors.InsufficientPrivilege):
                bob.execute(f"ALTER TABLE mine SET (kafka_topic = '{topic}')")
        with pytest.raises(psycopg.errors.FeatureNotSupported):
            bob.execute(f"CREATE TEMP TABLE brief (n int) WITH ({following('granted')})")
        bob.execute("CREATE TABLE other (n int)")
        with pytest.raises(psycopg.Error, match="columns of rejects"):
            bob.execute("ALTER TABLE mine SET (kafka_rejects = 'other')")
        bob.execute("ALTER TABLE mine ADD m int")
    with gateway.connect("store", user="eve", password="x") as eve:
        with pytest.raises(psycopg.errors.InsufficientPrivilege, match="topic"):
            eve.execute("ALTER TABLE mine ADD _key text")
