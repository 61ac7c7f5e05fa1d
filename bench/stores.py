#!/usr/bin/python3
"""
Times a scan, a filter, a GROUP BY and a join to PostgreSQL on MongoDB, OpenSearch and Redis,
beside Trino.  It starts its own servers on free ports, and keeps their data.  See README.md.
"""
from __future__ import annotations

import argparse
import shutil
import signal
import statistics
import sys
from contextlib import closing, suppress
from pathlib import Path
from typing import Any, Callable

from answers import difference
from clients import PgClient, TrinoClient, timed
from stack import Stack
from work import WORK, log

sys.path.append(str(Path(__file__).resolve().parents[1] / "t"))

from lib.gateway import Gateway, write_etc  # noqa: E402
from lib.lab import HOST, Lab  # noqa: E402
from lib.sources import PostgresServer  # noqa: E402
from subjects.mongodb import MongoDBSubject  # noqa: E402
from subjects.opensearch import OpenSearchSubject  # noqa: E402
from subjects.redis import RedisSubject  # noqa: E402

TIMEOUT = 600
WARM_UPS = 2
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
TRINO_TUNING: dict[str, dict[str, Any]] = {
    "mongodb": {"mongodb.cursor-batch-size": 16384},
    "opensearch": {"opensearch.scroll-size": 5000, "opensearch.request-timeout": "5m"},
    "redis": {"redis.scan-count": 1000, "redis.max-keys-per-fetch": 1000}}


class KeptLab(Lab):
    """One source's servers, whose folders outlast the run once its data is whole."""

    def __init__(self, stack: Stack, name: str) -> None:
        super().__init__()
        self.name, self.kept = name, stack.db.resolve() / name
        self.marker = self.kept / "loaded"
        if self.kept.exists() and not self.marker.exists():
            shutil.rmtree(self.kept)

    def folder(self, name: str) -> Path:
        (self.kept / name).mkdir(parents=True, exist_ok=True)
        return self.kept / name

    def load_once(self, load: Callable[[], None]) -> None:
        if not self.marker.exists():
            log(f"loading {self.name} ...")
            load()
            self.marker.touch()


def make_rows(count: int) -> Any:
    return ((i, i % 100, i * 7919 % 1009, f"name {i * 31 % 50}", f"note {i * 104729:x} of a row")
            for i in range(count))


def load_postgres(database: Any, count: int) -> None:
    """It has the keys to join, and a copy of the rows for the right answers."""
    with database.connect() as connection:
        connection.execute(f"CREATE TABLE events ({', '.join(map(' '.join, COLUMNS.items()))})")
        with connection.cursor().copy("COPY events FROM STDIN") as copy:
            for row in make_rows(count):
                copy.write_row(row)
        connection.execute("CREATE TABLE picks AS SELECT id, 'events:' || id AS event_key"
                           f" FROM events ORDER BY md5(id::text) LIMIT {KEYS}; ANALYZE")


def load_store(store: Any, count: int) -> None:
    store.load("events", COLUMNS, make_rows(count))
    if store.name == "opensearch":
        store.call("PUT", "events/_settings", {"requests.cache.enable": False})
        store.call("POST", "events/_forcemerge?max_num_segments=1")
    elif store.name == "redis":
        store.client.save()


def start_sources(lab: Lab, stack: Stack, names: list[str], count: int) -> dict[str, Any]:
    own = lab.enter_context(KeptLab(stack, "pg"))
    sources = {"pg": PostgresServer(own).plain}
    own.load_once(lambda: load_postgres(sources["pg"], count))
    for name in names:
        own = lab.enter_context(KeptLab(stack, name))
        sources[name] = STORES[name](own)
        own.load_once(lambda: load_store(sources[name], count))
    return sources


def catalog(name: str, source: Any) -> Any:
    return source.properties if name == "pg" else source.properties(source.port)


def trino_catalog(name: str, source: Any) -> dict[str, Any]:
    """Trino 434 reads OpenSearch with its connector for Elasticsearch."""
    return {key.replace("opensearch", "elasticsearch"):
            "elasticsearch" if value == "opensearch" else value
            for key, value in (catalog(name, source) | TRINO_TUNING.get(name, {})).items()}


def start_trino(lab: Lab, sources: dict[str, Any]) -> TrinoClient:
    stack = Stack(lab.folder("trino"), 0)
    port = stack.ports["trino"] = lab.free_port()

    def answers() -> bool:
        with suppress(OSError, RuntimeError), closing(TrinoClient(port, TIMEOUT)) as probe:
            return bool(probe.query("SELECT count(*) FROM pg.public.picks"))
        return False

    lab.callback(stack.stop, "trino")
    stack.start_trino_with({name: trino_catalog(name, source) for name, source in sources.items()},
                           answers)
    return TrinoClient(port, TIMEOUT)


def start_ferryql(lab: Lab, sources: dict[str, Any]) -> PgClient:
    gateway = lab.enter_context(
        Gateway(lab, {name: catalog(name, source) for name, source in sources.items()}))
    return PgClient(f"host={HOST} port={gateway.port} user=bench dbname=ferryql", TIMEOUT)


ENGINES: dict[str, Callable[[Lab, dict[str, Any]], Any]] = {"ferryql": start_ferryql,
                                                            "trino": start_trino}


def measure(clients: dict[str, Any], sql: str, expected: Any, runs: int) -> dict[str, float]:
    """Each engine's seconds.  They take turns, so the store is as warm for one as for the other."""
    times: dict[str, list[float]] = {engine: [] for engine in clients}
    for _ in range(WARM_UPS + runs):
        for engine, client in clients.items():
            seconds, rows = timed(lambda: client.query(sql))
            if fault := difference(sql, rows, [], expected):
                sys.exit(f"{engine}: {sql}: {fault}")
            times[engine].append(seconds)
    return {engine: statistics.median(each[WARM_UPS:]) for engine, each in times.items()}


def compare(clients: dict[str, Any], store: Any, postgres: Any, args: argparse.Namespace) -> None:
    names = {"table": f'{store.name}."{store.schema}".events', "picks": "pg.public.picks",
             "on": "e._key = p.event_key" if store.name == "redis" else "e.id = p.id"}
    ratios = []
    for name in args.queries:
        right = postgres.run(QUERIES[name].format(table="events", picks="picks", on="e.id = p.id"))
        times = measure(clients, QUERIES[name].format(**names), right, args.runs)
        line = "".join(f"  {engine} {seconds:7.3f} s" for engine, seconds in times.items())
        if len(times) == len(ENGINES):
            ratios.append(times["trino"] / times["ferryql"])
            line += f"  {ratios[-1]:6.1f}x"
        print(f"{store.name:10} {name:6}{line}", flush=True)
    if ratios:
        mean = statistics.geometric_mean(ratios)
        print(f"{store.name:10} geometric mean {mean:.1f}x", flush=True)


def read_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("stores", nargs="*", metavar="STORE", help=", ".join(STORES))
    parser.add_argument("--engine", choices=ENGINES, help="only this one")
    parser.add_argument("--queries", nargs="+", choices=QUERIES, default=list(QUERIES))
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--runs", type=int, default=3, help="timed runs of each query")
    parser.add_argument("--serve", action="store_true",
                        help="time nothing, but keep the sources running until Ctrl-C")
    args = parser.parse_args()
    if set(args.stores) - set(STORES) or args.runs < 1:
        parser.error(f"the stores are {', '.join(STORES)}, and --runs is at least 1")
    args.stores = args.stores or list(STORES)
    return args


def serve(stack: Stack, sources: dict[str, Any]) -> None:
    write_etc(stack.work, {name: catalog(name, source) for name, source in sources.items()})
    log(f"ready for: ferryql serve --trust --etc {stack.work}")
    with suppress(KeyboardInterrupt):
        signal.pause()


def main() -> None:
    args = read_arguments()
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
    stack = Stack(WORK / f"stores-{args.rows}", 0)
    stack.make_db_folder()
    with Lab() as lab:
        sources = start_sources(lab, stack, args.stores, args.rows)
        if args.serve:
            return serve(stack, sources)
        clients = {engine: start(lab, sources) for engine, start in ENGINES.items()
                   if args.engine in (None, engine)}
        for name in args.stores:
            compare(clients, sources[name], sources["pg"], args)


if __name__ == "__main__":
    main()
