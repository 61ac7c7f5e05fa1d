"""Runs the sources, and FerryQL and Trino in front of them, on 127.0.0.1."""
from __future__ import annotations

import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Callable, Iterator

from servers import Databases
from tpch import IN_MARIADB, IN_PG, IN_SQLITE
from work import HOST, PASSWORD, USER, call, log, write_properties

ADDED_ROUND_TRIP_MS = 5
JVM_OPTIONS = ["-Xmx8G", "-XX:+UseG1GC", "-XX:G1HeapRegionSize=32M",
               "-XX:+ExplicitGCInvokesConcurrent", "-XX:+ExitOnOutOfMemoryError",
               "-XX:ReservedCodeCacheSize=512M", "-XX:PerMethodRecompilationCutoff=10000",
               "-XX:PerBytecodeRecompilationCutoff=10000", "-XX:+UnlockDiagnosticVMOptions",
               "-XX:-G1UsePreventiveGC", "-Djdk.attach.allowAttachSelf=true",
               "-Djdk.nio.maxCachedBufferSize=2000000", "-Duser.timezone=UTC",
               "-Djava.net.preferIPv4Stack=true", "-Dcom.amazonaws.sdk.disableEc2Metadata=true",
               "-Daws.disableEc2Metadata=true"]


def build_delay(folder: Path) -> Path:
    """Compiles delay.c, even while an older copy runs."""
    call("cc", "-O2", "-D_GNU_SOURCE", "-pthread", "-o", folder / "delay.new",
         Path(__file__).with_name("delay.c"))
    return (folder / "delay.new").rename(folder / "delay")


class Stack(Databases):
    def up(self, scale: float | None) -> None:
        self.settle_scale(scale)
        self.install()
        self.make_db_folder()
        self.once("generate", self.generate)
        self.start_pg("pg", "3GB")
        self.start_mariadb()
        self.start_pg("hub", "256MB")
        self.start_delay()
        large = [table for table in IN_PG if table not in IN_SQLITE]
        steps: dict[str, Callable[[], Any]] = {
            "load-swapped": lambda: self.load_mariadb("swapped", large),
            "load-pg": self.load_pg, "load-mariadb": lambda: self.load_mariadb("tpch", IN_MARIADB),
            "parquet": self.write_parquet, "sqlite": self.write_sqlite}
        with ThreadPoolExecutor(2) as pool:
            list(pool.map(self.once, steps, steps.values()))
        self.define_hub()
        self.warm()
        for name, values in self.catalogs().items():
            write_properties(self.work / f"catalog/{name}.properties", values)
        log(f"ready; catalog files are in {self.work / 'catalog'}")

    def down(self) -> None:
        for name in ("ferryql", "worker", "trino", "delay", "hub", "mariadb", "pg"):
            self.stop(name)

    def catalogs(self) -> dict[str, dict[str, str]]:
        login = {"connection-user": USER, "connection-password": PASSWORD}
        catalogs = {
            "small": {"connector.name": "sqlite",
                      "connection-url": f"jdbc:sqlite:{self.work}/small.sqlite"},
            "lake": {"connector.name": "files", "files.location": str(self.lake.parent)},
        }
        for far in ("", "far"):
            pg, mariadb = self.ports[far + "pg"], self.ports[far + "mariadb"]
            catalogs[far + "pg"] = {"connector.name": "postgresql", **login,
                                    "connection-url": f"jdbc:postgresql://{HOST}:{pg}/tpch"}
            catalogs[far + "mysql"] = {"connector.name": "mariadb", **login,
                                       "connection-url": f"jdbc:mariadb://{HOST}:{mariadb}"}
        return catalogs

    def start_delay(self) -> None:
        """Catalogs farpg and farmysql reach the same two servers through a slow link."""
        routes = [self.ports[name] for name in ("farpg", "pg", "farmariadb", "mariadb")]
        self.spawn("delay", [build_delay(self.work), ADDED_ROUND_TRIP_MS, *routes],
                   lambda: self.logged("delay", "listening"))

    def start_ferryql(self, program: Path, ready: Callable[[], bool],
                      etc: Path | None = None) -> None:
        port = self.ports["ferryql"]
        write_properties(self.work / "catalog/store.properties", {"connector.name": "store"})
        self.spawn("ferryql", [program.resolve(), "serve", "--trust", "--etc", etc or self.work,
                               "--data", self.work / "ferryql", "--port", port,
                               "--http-port", port + 1], ready, pause=0.001)

    @contextmanager
    def serving(self, program: Path, catalogs: dict[str, dict[str, str]],
                properties: dict[str, str]) -> Iterator[int | None]:
        """A new FerryQL with only these catalogs, in place of any other.  Gives its process id."""
        self.stop("ferryql")
        with tempfile.TemporaryDirectory() as etc:
            write_properties(Path(etc, "ferryql.properties"), properties)
            for name, values in catalogs.items():
                write_properties(Path(etc, f"catalog/{name}.properties"), values)
            self.start_ferryql(program, lambda: self.logged("ferryql", "listening"), Path(etc))
            try:
                yield self.pid("ferryql")
            finally:
                self.stop("ferryql")

    def start_trino(self, ready: Callable[[], bool]) -> None:
        home, catalogs = self.work / "trino", self.catalogs()
        for name in ("pg", "mysql", "farpg", "farmysql"):
            catalogs[name] |= {"metadata.cache-ttl": "60m", "statistics.enabled": "true",
                               "domain-compaction-threshold": "100000"}  # send large key sets
        for name in ("mysql", "farmysql"):
            catalogs[name]["connection-url"] += "?defaultFetchSize=10000"  # stream, do not buffer
        catalogs["small"] = {"connector.name": "memory"}  # Trino has no connector for SQLite
        catalogs["lake"] = {  # external tables, so that the Parquet folder stays as it is
            "connector.name": "hive", "hive.metastore": "file",
            "hive.metastore.catalog.dir": (home / "metastore").as_uri(),
            "hive.non-managed-table-writes-enabled": "true"}
        self.start_trino_with(catalogs, ready)

    def start_trino_with(self, catalogs: dict[str, dict[str, str]],
                         ready: Callable[[], bool]) -> None:
        home, port = self.work / "trino", self.ports["trino"]
        (home / "plugin").mkdir(parents=True, exist_ok=True)
        for name, values in catalogs.items():
            plugin = home / "plugin" / values["connector.name"]  # load only the plugins in use
            plugin.unlink(missing_ok=True)
            plugin.symlink_to(self.trino_home / "plugin" / plugin.name)
            write_properties(home / f"etc/catalog/{name}.properties", values)
        node = {"node.environment": "bench", "node.bind-ip": HOST, "node.internal-address": HOST,
                "discovery.uri": f"http://{HOST}:{port}", "http-server.log.enabled": "false",
                "tracing.enabled": "false", "plugin.dir": home / "plugin",
                "enable-large-dynamic-filters": "true",
                "query.max-memory": "5GB", "query.max-memory-per-node": "5GB"}
        write_properties(home / "etc/trino.properties", node | {
            "coordinator": "true", "node-scheduler.include-coordinator": "true",
            "node.id": "bench", "http-server.http.port": port, "web-ui.enabled": "false"})
        write_properties(home / "etc/worker.properties", node | {
            "coordinator": "false", "node.id": "worker", "http-server.http.port": 0})
        self.spawn_trino("trino", ready)

    def start_trino_worker(self, ready: Callable[[], bool]) -> None:
        """A second node, with the catalogs of the running coordinator."""
        self.spawn_trino("worker", ready)

    def spawn_trino(self, name: str, ready: Callable[[], bool]) -> None:
        self.spawn(name, [self.java, *JVM_OPTIONS, "-cp", self.trino_home / "lib/*",
                          f"-Dconfig=etc/{name}.properties", "io.trino.server.TrinoServer"],
                   lambda: self.logged(name, "SERVER STARTED") and ready(),
                   cwd=self.work / "trino")
