"""The stores without SQL, each beside its own client, which filters and groups where it cannot."""
from __future__ import annotations

import http.client
import json
from collections import Counter
from contextlib import closing
from decimal import Decimal
from pathlib import Path
from typing import Any, Callable, Iterable, Iterator, Mapping

from confluent_kafka import Consumer, TopicPartition

import interfaces
from cases import SHAPES, Bench, Case, generate
from interfaces import Answer, Client
from lib.gateway import Gateway
from lib.hdfs import hadoop_command
from lib.kafka import Kafka
from lib.lab import HOST
from subjects.hbase import HBaseSubject
from subjects.kafka import PARTITIONS, KafkaSubject
from subjects.mongodb import MongoDBSubject
from subjects.opensearch import OpenSearchSubject
from subjects.redis import RedisSubject

KINDS = {"int8": "bigint", "float8": "double", "numeric": "decimal", "text": "text",
         "timestamp": "timestamp"}
NEAREST = {"decimal": "double", "timestamp": "timestamptz"}  # for a store that lacks the kind
PAGE = 5000

# A peer is asked for "key", "filter", "group", or all rows of a table, and counts the rows.
Peer = Callable[[str], int]


def load(bench: Bench, store: Any, plain_rows: int) -> None:
    with Gateway(bench.lab, {}) as maker, maker.connect() as connection:
        for shape, (columns, _) in SHAPES.items():
            cursor = connection.execute(generate(columns, bench.rows(plain_rows, shape)))
            kinds = {column.name: KINDS[connection.adapters.types[column.type_code].name]
                     for column in cursor.description} | {"id": "int"}
            rows = cursor.fetchall()
            if "decimal" not in store.types:
                kinds = {name: NEAREST.get(kind, kind) for name, kind in kinds.items()}
                rows = [[float(v) if isinstance(v, Decimal) else v for v in row] for row in rows]
            store.load(shape, kinds, rows)


def compare(bench: Bench, store: Any, name: str, peer: Peer, key: str) -> Iterator[Case]:
    bench.serve({"s": store.properties(store.port)})
    client, schema = Client(name, lambda request: Answer(peer(request))), f's."{store.schema}"'
    yield Case("a row by its key", "small", f"SELECT * FROM {schema}.plain WHERE {key}", client,
               "key")
    for shape in SHAPES:
        yield Case(f"all rows, {shape}", "large", f"SELECT * FROM {schema}.{shape}", client, shape)
    yield Case("a filter", "large", f"SELECT id, name FROM {schema}.plain WHERE code = 'c7'",
               client, "filter")
    yield Case("GROUP BY", "large",
               f"SELECT code, count(*), sum(few) FROM {schema}.plain GROUP BY code", client,
               "group")


def count(rows: Iterable[Any]) -> int:
    return sum(1 for _ in rows)


def work_in_client(request: str, rows: Callable[[str], Iterable[Mapping[str, Any]]]) -> int:
    if request == "filter":
        return count(row for row in rows("plain") if row["code"] == "c7")
    if request != "group":
        return count(rows(request))
    sums: Counter[str] = Counter()
    for row in rows("plain"):
        sums[row["code"]] += int(row["few"])
    return len(sums)


def mongodb(bench: Bench) -> Iterator[Case]:
    store = MongoDBSubject(bench.lab)
    load(bench, store, 50_000)
    plain = store.database.plain
    requests = {
        "key": lambda: plain.find({"id": 7}),
        "filter": lambda: plain.find({"code": "c7"}, {"_id": 0, "id": 1, "name": 1}),
        "group": lambda: plain.aggregate(
            [{"$group": {"_id": "$code", "n": {"$sum": 1}, "few": {"$sum": "$few"}}}],
            allowDiskUse=False)}
    yield from compare(bench, store, "pymongo", lambda request: count(
        requests.get(request, store.database[request].find)()), "id = 7")


def redis(bench: Bench) -> Iterator[Case]:
    store = RedisSubject(bench.lab)
    load(bench, store, 10_000)
    client = bench.lab.enter_context(type(store.client)(
        **store.client.get_connection_kwargs() | {"decode_responses": True}))

    def rows(table: str, fields: list[str]) -> Iterator[Any]:
        position = None
        while position != 0:
            position, keys = client.scan(position or 0, f"{table}:*", PAGE)
            pipeline = client.pipeline(transaction=False)
            for key in keys:
                pipeline.hmget(key, fields) if fields else pipeline.hgetall(key)
            for reply in pipeline.execute():
                yield dict(zip(fields, reply)) if fields else reply

    def peer(request: str) -> int:
        if request == "key":
            return count([client.hgetall("plain:7")])
        fields = {"filter": ["id", "name", "code"], "group": ["code", "few"]}.get(request, [])
        return work_in_client(request, lambda table: rows(table, fields))
    yield from compare(bench, store, "redis-py", peer, "_key = 'plain:7'")


def opensearch(bench: Bench) -> Iterator[Case]:
    store = OpenSearchSubject(bench.lab)
    load(bench, store, 15_000)
    store.call("PUT", "plain/_settings", {"requests.cache.enable": False})
    connection = bench.lab.enter_context(closing(http.client.HTTPConnection(HOST, store.port)))

    def call(path: str, body: Any, method: str = "POST") -> Any:
        connection.request(method, path, json.dumps(body).encode(),
                           {"Content-Type": "application/json"})
        return json.load(connection.getresponse())

    def scroll(table: str, **search: Any) -> int:
        reply = call(f"/{table}/_search?scroll=1m", {"size": PAGE, "sort": ["_doc"], **search})
        total, rows = reply["hits"]["total"]["value"], len(reply["hits"]["hits"])
        while rows < total:
            reply = call("/_search/scroll", {"scroll_id": reply["_scroll_id"], "scroll": "1m"})
            rows += len(reply["hits"]["hits"])
        call("/_search/scroll", {"scroll_id": reply["_scroll_id"]}, "DELETE")
        return rows

    groups = {"terms": {"field": "code.keyword", "size": PAGE},
              "aggs": {"few": {"sum": {"field": "few"}}}}
    requests = {
        "key": lambda: len(call("/plain/_search", {"query": {"term": {"id": 7}}})["hits"]["hits"]),
        "filter": lambda: scroll("plain", query={"term": {"code.keyword": "c7"}}),
        "group": lambda: len(call("/plain/_search", {"size": 0, "aggs": {"g": groups}})
                             ["aggregations"]["g"]["buckets"])}
    yield from compare(bench, store, "HTTP", lambda request: requests.get(
        request, lambda: scroll(request))(), "id = 7")


def hbase(bench: Bench) -> Iterator[Case]:
    store = HBaseSubject(bench.lab)
    load(bench, store, 15_000)
    java = interfaces.shell(
        bench.lab, "Java", [*hadoop_command(), "-XX:TieredStopAtLevel=4",
                            Path(__file__).with_name("HBaseRows.java"), store.zookeeper_port],
        "{sql} {end}\n", stderr=bench.lab.enter_context((bench.lab.root / "java.log").open("w")))
    yield from compare(bench, store, "Java client",
                       lambda request: int((java.ask(request).first or [0])[0]), "id = 7")


def kafka(bench: Bench) -> Iterator[Case]:
    store = KafkaSubject(bench.lab, Kafka(bench.lab))
    load(bench, store, 60_000)
    consumer = bench.lab.enter_context(closing(Consumer(store.broker.client_settings() | {
        "group.id": "bench", "enable.auto.commit": False, "enable.partition.eof": True,
        "fetch.wait.max.ms": 10, "socket.nagle.disable": True, "queued.min.messages": 10**7})))

    def rows(topic: str) -> Iterator[Any]:
        consumer.assign([TopicPartition(topic, each, 0) for each in range(PARTITIONS)])
        unfinished = PARTITIONS
        while unfinished:
            for message in consumer.consume(PAGE, 0) or [consumer.poll()]:
                if message.error():
                    unfinished -= 1
                else:
                    yield json.loads(message.value())
        consumer.unassign()

    def peer(request: str) -> int:
        if request != "key":
            return work_in_client(request, rows)
        consumer.assign([TopicPartition("plain", 0, 2)])
        found = [json.loads(consumer.poll().value())]
        consumer.unassign()
        return len(found)
    yield from compare(bench, store, "confluent-kafka", peer,
                       "_partition_id = 0 AND _partition_offset = 2")


GROUPS = {group.__name__: group for group in (mongodb, redis, opensearch, hbase, kafka)}
