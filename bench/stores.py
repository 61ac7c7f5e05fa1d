#!/usr/bin/python3
"""
Times a scan, a filter, a GROUP BY and a join to PostgreSQL on MongoDB, OpenSearch and Redis,
beside Trino.  It starts its own servers, one store at a time.  See README.md.
"""
from __future__ import annotations

import argparse
import signal
import statistics
import sys
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

from bench import PgClient, TrinoClient, difference, timed
from stack import Stack, log

sys.path.append(str(Path(__file__).resolve().parents[1] / "t"))

from lib.gateway import Gateway  # noqa: E402
from lib.lab import HOST, Lab, server_home  # noqa: E402
from lib.sources import PostgresServer  # noqa: E402
from subjects.mongodb import MongoDBSubject  # noqa: E402
from subjects.opensearch import OpenSearchSubject  # noqa: E402
from subjects.redis import RedisSubject  # noqa: E402

TIMEOUT = 600
KEYS = 1000
COLUMNS = {"id": "bigint", "grp": "bigint", "amount": "bigint", "name": "text", "note": "text"}
QUERIES = {
    "scan": "SELECT count(*), sum(id + grp + amount + length(name) + length(note)) FROM {table}",
    "filter": "SELECT id, note FROM {table} WHERE amount = 5",
    "group": "SELECT name, count(*), sum(amount) FROM {table} GROUP BY name",
    "join": "SELECT p.id, e.note FROM {picks} p JOIN {table} e ON {on}",
}
MongoDBSubject.cache_gigabytes = 2
OpenSearchSubject.java_options = "-Xms2g -Xmx2g"
OpenSearchSubject.mapped["text"] = {"type": "keyword"}
STORES = {"mongodb": MongoDBSubject, "opensearch": OpenSearchSubject, "redis": RedisSubject}


def make_rows(count: int) -> list[tuple[Any, ...]]:
    return [(i, i % 100, i * 7919 % 1009, f"name {i * 31 % 50}", f"note {i * 104729:x} of a row")
            for i in range(count)]


def load_postgres(lab: Lab, rows: list[tuple[Any, ...]]) -> Any:
    """It has the keys to join, and a copy of the rows for the right answers."""
    database = PostgresServer(lab).plain
    with database.connect() as connection:
        connection.execute(f"CREATE TABLE events ({', '.join(map(' '.join, COLUMNS.items()))})")
        with connection.cursor().copy("COPY events FROM STDIN") as copy:
            for row in rows:
                copy.write_row(row)
        connection.execute("CREATE TABLE picks AS SELECT id, 'events:' || id AS event_key"
                           f" FROM events ORDER BY md5(id::text) LIMIT {KEYS}; ANALYZE")
    return database


def load_store(lab: Lab, name: str, rows: list[tuple[Any, ...]]) -> Any:
    store = STORES[name](lab)
    store.load("events", COLUMNS, rows)
    if name == "opensearch":
        store.call("PUT", "events/_settings", {"requests.cache.enable": False})
        store.call("POST", "events/_forcemerge?max_num_segments=1")
    return store


def trino_catalog(store: Any) -> dict[str, Any]:
    """Trino 434 reads OpenSearch with its connector for Elasticsearch."""
    tuning = {"mongodb": {"mongodb.cursor-batch-size": 16384},
              "opensearch": {"opensearch.scroll-size": 5000, "opensearch.request-timeout": "5m"},
              "redis": {"redis.scan-count": 1000, "redis.max-keys-per-fetch": 1000}}[store.name]
    return {key.replace("opensearch", "elasticsearch"):
            "elasticsearch" if value == "opensearch" else value
            for key, value in (store.properties(store.port) | tuning).items()}


def start_trino(lab: Lab, store: Any, postgres: Any) -> TrinoClient:
    stack = Stack(lab.folder("trino"), 0)
    port = stack.ports["trino"] = lab.free_port()
    stack.java = server_home("trino") / "bin/java"
    stack.trino_home = server_home("trino") / "opt/trino-server"

    def answers() -> bool:
        with suppress(OSError, RuntimeError), closing(TrinoClient(port, TIMEOUT)) as probe:
            return bool(probe.query("SELECT count(*) FROM pg.public.picks"))
        return False

    lab.callback(stack.stop, "trino")
    stack.start_trino_with({"store": trino_catalog(store), "pg": postgres.properties}, answers)
    return TrinoClient(port, TIMEOUT)


def start_ferryql(lab: Lab, store: Any, postgres: Any) -> PgClient:
    gateway = lab.enter_context(
        Gateway(lab, {"store": store.properties(store.port), "pg": postgres}))
    return PgClient(f"host={HOST} port={gateway.port} user=bench dbname=ferryql", TIMEOUT)


def measure(client: Any, store: Any, expected: dict[str, Any], runs: int) -> dict[str, float]:
    """Seconds for each query.  Exits on a wrong answer."""
    names = {"table": f'store."{store.schema}".events', "picks": "pg.public.picks",
             "on": "e._key = p.event_key" if store.name == "redis" else "e.id = p.id"}
    times = {}
    for name, text in QUERIES.items():
        sql = text.format(**names)
        results = [timed(lambda: client.query(sql)) for _ in range(2 + runs)]
        if fault := difference(sql, results[-1][1], [], expected[name]):
            sys.exit(f"{sql}: {fault}")
        times[name] = statistics.median(seconds for seconds, _ in results[2:])
    return times


def report(store: str, ours: dict[str, float], theirs: dict[str, float]) -> None:
    for name, seconds in ours.items():
        peer = f"  Trino {theirs[name]:8.3f} s  {theirs[name] / seconds:6.1f}x" if theirs else ""
        print(f"{store:10} {name:6}  FerryQL {seconds:7.3f} s{peer}", flush=True)
    if theirs:
        mean = statistics.geometric_mean(theirs[name] / ours[name] for name in ours)
        print(f"{store:10} geometric mean {mean:.1f}x", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("stores", nargs="*", metavar="STORE", help=", ".join(STORES))
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--runs", type=int, default=3, help="timed runs of each query")
    parser.add_argument("--no-peer", action="store_true", help="leave out Trino")
    args = parser.parse_args()
    if set(args.stores) - set(STORES) or args.runs < 1:
        parser.error(f"the stores are {', '.join(STORES)}, and --runs is at least 1")
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
    rows = make_rows(args.rows)
    with Lab() as outer:
        postgres = load_postgres(outer, rows)
        expected = {name: postgres.run(text.format(table="events", picks="picks", on="e.id = p.id"))
                    for name, text in QUERIES.items()}
        for name in args.stores or STORES:
            with Lab() as lab:
                log(f"loading {name}")
                store = load_store(lab, name, rows)
                ours = measure(start_ferryql(lab, store, postgres), store, expected, args.runs)
                peer = None if args.no_peer else start_trino(lab, store, postgres)
                theirs = measure(peer, store, expected, args.runs) if peer else {}
                report(name, ours, theirs)


if __name__ == "__main__":
    main()
