"""Installs the tools, generates TPC-H data, and runs the sources and peers on 127.0.0.1."""
from __future__ import annotations

import hashlib
import json
import os
import pwd
import re
import shutil
import signal
import sqlite3
import subprocess
import sys
import tempfile
import time
import zipfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, Callable, Iterable, Iterator

HOST, USER, PASSWORD = "127.0.0.1", "bench", "bench"
PG_VERSION = 15
PG_BIN = Path(f"/usr/lib/postgresql/{PG_VERSION}/bin")
APT = [f"postgresql-{PG_VERSION}", f"postgresql-{PG_VERSION}-mysql-fdw", "mariadb-server-core",
       "mariadb-client-core", "python3-psycopg", "python3-pymysql"]
DUCKDB = "python-duckdb=1.5.1"
ROOT = Path(__file__).resolve().parents[1]
PROGRAM = Path(os.environ.get("FERRYQL", ROOT / "build/ferryql"))
TRINO = Path(os.environ.get("FERRYQL_SERVERS", Path.home() / ".cache/ferryql/servers")) / "trino"
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache").expanduser()
WORK = Path(os.environ.get("BENCH_WORK", CACHE / "gateway-bench"))

KEY, MONEY = "bigint", "decimal(15,2)"


def _columns(prefix: str, **types: str | int) -> dict[str, str]:
    """Column names and SQL types; a number means varchar of that length."""
    return {f"{prefix}_{n}": f"varchar({t})" if isinstance(t, int) else t for n, t in types.items()}


TABLES = {
    "lineitem": _columns("l", orderkey=KEY, partkey=KEY, suppkey=KEY, linenumber="integer",
                         quantity=MONEY, extendedprice=MONEY, discount=MONEY, tax=MONEY,
                         returnflag=1, linestatus=1, shipdate="date", commitdate="date",
                         receiptdate="date", shipinstruct=25, shipmode=10, comment=44),
    "partsupp": _columns("ps", partkey=KEY, suppkey=KEY, availqty="integer", supplycost=MONEY,
                         comment=199),
    "nation": _columns("n", nationkey=KEY, name=25, regionkey=KEY, comment=152),
    "region": _columns("r", regionkey=KEY, name=25, comment=152),
    "orders": _columns("o", orderkey=KEY, custkey=KEY, orderstatus=1, totalprice=MONEY,
                       orderdate="date", orderpriority=15, clerk=15, shippriority="integer",
                       comment=79),
    "customer": _columns("c", custkey=KEY, name=25, address=40, nationkey=KEY, phone=15,
                         acctbal=MONEY, mktsegment=10, comment=117),
    "part": _columns("p", partkey=KEY, name=55, mfgr=25, brand=10, type=25, size="integer",
                     container=10, retailprice=MONEY, comment=23),
    "supplier": _columns("s", suppkey=KEY, name=25, address=40, nationkey=KEY, phone=15,
                         acctbal=MONEY, comment=101),
}
IN_PG = ("lineitem", "partsupp", "nation", "region")
IN_MARIADB = ("orders", "customer", "part", "supplier")
IN_SQLITE = ("supplier", "nation", "region")  # in the swapped layout
ADDED_ROUND_TRIP_MS = 5
# The catalog and schema of each table, for the engines that federate.
LAYOUTS = {
    "split": {t: "pg.tpch" if t in IN_PG else "mysql.tpch" for t in TABLES},
    "far": {t: "farpg.tpch" if t in IN_PG else "farmysql.tpch" for t in TABLES},
    "swapped": {t: "small.main" if t in IN_SQLITE else "mysql.swapped" if t in IN_PG else "pg.plain"
                for t in TABLES},
    "lake": {t: "lake.tpch" for t in TABLES},
    "orc": {t: "lake.orc" for t in TABLES},
    "store": {t: "store.tpch" for t in TABLES},
}
PRIMARY = {t: next(iter(c)) for t, c in TABLES.items()} | {
    "lineitem": "l_orderkey, l_linenumber", "partsupp": "ps_partkey, ps_suppkey"}
SECONDARY = {"lineitem": "l_partkey", "orders": "o_custkey"}

# Drives the dbgen port that ships in Trino's tpch plugin. Arguments: scale factor, folder.
GENERATOR = """
import io.trino.tpch.*;
import java.nio.file.*;
public class Generate {
    public static void main(String[] args) {
        TpchTable.getTables().parallelStream().forEach(table -> {
            var path = Path.of(args[1], table.getTableName() + ".tbl");
            try (var out = Files.newBufferedWriter(path)) {
                for (TpchEntity row : table.createGenerator(Double.parseDouble(args[0]), 1, 1)) {
                    String line = row.toLine();
                    out.write(line, 0, line.length() - 1);  // drop the trailing '|'
                    out.write('\\n');
                }
            } catch (java.io.IOException e) { throw new RuntimeException(e); }
        });
    }
}
"""
DUCKDB_CONFIG = {"threads": 2, "autoinstall_known_extensions": False}
PG_SETTINGS = {"listen_addresses": HOST, "unix_socket_directories": "", "work_mem": "256MB",
               "maintenance_work_mem": "512MB", "effective_cache_size": "8GB",
               "random_page_cost": "1.1", "jit": "off", "fsync": "off", "wal_level": "minimal",
               "max_wal_senders": "0", "max_wal_size": "2GB"}
JVM_OPTIONS = ["-Xmx8G", "-XX:+UseG1GC", "-XX:G1HeapRegionSize=32M",
               "-XX:+ExplicitGCInvokesConcurrent", "-XX:+ExitOnOutOfMemoryError",
               "-XX:ReservedCodeCacheSize=512M", "-XX:PerMethodRecompilationCutoff=10000",
               "-XX:PerBytecodeRecompilationCutoff=10000", "-XX:+UnlockDiagnosticVMOptions",
               "-XX:-G1UsePreventiveGC", "-Djdk.attach.allowAttachSelf=true",
               "-Djdk.nio.maxCachedBufferSize=2000000", "-Duser.timezone=UTC",
               "-Djava.net.preferIPv4Stack=true", "-Dcom.amazonaws.sdk.disableEc2Metadata=true",
               "-Daws.disableEc2Metadata=true"]


def work_folder(scale: float) -> Path:
    return WORK if scale == 1 else Path(f"{WORK}-{scale:g}")


def log(message: str) -> None:
    print(time.strftime("%H:%M:%S"), message, file=sys.stderr, flush=True)


def call(*argv: Any, **options: Any) -> str:
    """Runs a program to its end and returns its output; exits if it fails."""
    done = subprocess.run([str(a) for a in argv], capture_output=True, text=True, **options)
    if done.returncode:
        sys.exit(f"{argv[0]} failed:\n{done.stdout[-2000:]}{done.stderr[-2000:]}")
    return done.stdout


def column_list(table: str, suffix: str = "") -> str:
    return ", ".join(f"{name} {kind}{suffix}" for name, kind in TABLES[table].items())


def write_properties(path: Path, values: dict[str, Any]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(f"{key}={value}\n" for key, value in values.items()))


def as_user(name: str) -> dict[str, Any]:
    """subprocess options that drop root to a server's system user."""
    if os.geteuid():
        return {}
    entry = pwd.getpwnam(name)
    return {"user": entry.pw_uid, "group": entry.pw_gid, "extra_groups": [], "cwd": "/"}


def build_delay(folder: Path) -> Path:
    """Compiles delay.c, even while an older copy runs."""
    call("cc", "-O2", "-D_GNU_SOURCE", "-pthread", "-o", folder / "delay.new",
         Path(__file__).with_name("delay.c"))
    return (folder / "delay.new").rename(folder / "delay")


class Stack:
    """One work folder: its tools, its data at one scale factor, and its servers."""

    def __init__(self, work: Path, port: int) -> None:
        self.work = work.expanduser().resolve()
        self.work.mkdir(parents=True, exist_ok=True)
        names = ("pg", "mariadb", "hub", "trino", "farpg", "farmariadb", "ferryql")
        self.ports = {name: port + i for i, name in enumerate(names)}
        self.java = TRINO / "bin/java"
        self.trino_home = TRINO / "opt/trino-server"
        self.duckdb_python = self.work / "env/duckdb/bin/python"
        self.arrow_python = TRINO.with_name("arrow") / "bin/python"
        self.lake = self.work / "lake/tpch"
        self.db = self.work / "db"

    @property
    def scale(self) -> float:
        if not (self.work / "scale").exists():
            sys.exit(f"no data in {self.work}: run `up` first")
        return float((self.work / "scale").read_text())

    def once(self, step: str, action: Callable[[], Any]) -> None:
        """Runs a set-up step unless it has completed before."""
        marker = self.work / "done" / step
        if not marker.exists():
            log(f"{step} ...")
            action()
            marker.parent.mkdir(exist_ok=True)
            marker.touch()

    def settle_scale(self, scale: float | None) -> None:
        if not (self.work / "scale").exists():
            (self.work / "scale").write_text(str(scale or 1.0))
        if scale not in (None, self.scale):
            sys.exit(f"{self.work} holds scale factor {self.scale:g}: use another work folder")

    def make_lake(self, scale: float) -> None:
        """Only the files: no database is loaded."""
        self.settle_scale(scale)
        self.install()
        self.once("generate", self.generate)
        self.once("parquet", self.write_parquet)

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

    # Tools and data

    def install(self) -> None:
        missing = [p for p in APT if "ok installed" not in subprocess.run(
            ["dpkg-query", "-W", "-f=${Status}", p], capture_output=True, text=True).stdout]
        if missing:
            if os.geteuid():
                sys.exit("first run as root: apt-get install " + " ".join(missing))
            call("apt-get", "update")
            call("apt-get", "install", "-y", "--no-install-recommends", *missing,
                 env=os.environ | {"DEBIAN_FRONTEND": "noninteractive"})
        if all(path.exists() for path in (self.java, self.duckdb_python, self.arrow_python)):
            return
        tool = shutil.which("micromamba") or sys.exit("micromamba is needed on PATH")
        log("installing Trino, pyarrow and DuckDB ...")
        call("bash", "-ec", ". tools/setup.sh; install_servers trino; install_servers arrow",
             cwd=ROOT)
        if not self.duckdb_python.exists():
            call(tool, "create", "-y", "-p", self.work / "env/duckdb", "-c", "conda-forge", DUCKDB)

    def generate(self) -> None:
        folder = self.work / "tbl"
        folder.mkdir(exist_ok=True)
        (folder / "Generate.java").write_text(GENERATOR)
        call(self.java, "-Xmx2G", "-XX:+UseParallelGC", "-cp", self.trino_home / "plugin/tpch/*",
             folder / "Generate.java", self.scale, folder)

    def queries(self) -> dict[str, str]:
        """The 22 texts from the generator's jar, made into one portable statement each."""
        texts = {}
        with zipfile.ZipFile(next(self.trino_home.glob("plugin/tpch/tpch-*.jar"))) as jar:
            for n in range(1, 23):
                sql = jar.read(f"io/trino/tpch/queries/q{n}.sql").decode()
                sql = " ".join(re.sub(r"--.*", "", sql).split()).rstrip("; ")
                sql = re.sub(r"CREATE OR REPLACE VIEW (\w+) AS (.*?);", r"WITH \1 AS (\2)", sql)
                sql = re.sub(r"decimal '([\d.]+)'", r"\1", sql)
                sql = re.sub(r"date\(('[\d-]+')\)", r"DATE \1", sql)
                if n == 11:  # the specification divides this fraction by the scale factor
                    sql = sql.replace("0.0001", f"{0.0001 / self.scale:.10f}".rstrip("0"))
                texts[f"q{n}"] = sql
        return texts

    def write_parquet(self) -> None:
        script = ""
        for table, columns in TABLES.items():
            (self.lake / table).mkdir(parents=True, exist_ok=True)
            script += (f"COPY (FROM read_csv('{self.work}/tbl/{table}.tbl', delim='|',"
                       f" header=false, columns={columns}))"
                       f" TO '{self.lake}/{table}/data.parquet' (COMPRESSION snappy);")
        call(self.duckdb_python, "-c", "import duckdb, sys;"
             f"duckdb.connect(config={DUCKDB_CONFIG}).execute(sys.stdin.read())", input=script)

    def write_sqlite(self) -> None:
        (self.work / "small.sqlite").unlink(missing_ok=True)
        with closing(sqlite3.connect(self.work / "small.sqlite")) as db, db:
            for table in IN_SQLITE:
                db.execute(f"CREATE TABLE {table} ({column_list(table, ' NOT NULL')},"
                           f" PRIMARY KEY ({PRIMARY[table]}))")
                lines = (self.work / f"tbl/{table}.tbl").read_text().splitlines()
                db.executemany(f"INSERT INTO {table} VALUES ({','.join('?' * len(TABLES[table]))})",
                               (line.split("|") for line in lines))
            db.execute("ANALYZE")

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

    # Processes

    def pid(self, name: str) -> int | None:
        """The id of a server that this folder started, if that same process still runs."""
        try:
            pid, born = json.loads((self.work / f"run/{name}.pid").read_text())
            return pid if self._birth(pid) == born else None
        except (OSError, ValueError):
            return None

    @staticmethod
    def _birth(pid: int) -> str | None:
        fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
        return None if fields[0] == "Z" else fields[19]

    def spawn(self, name: str, argv: list[Any], ready: Callable[[], bool], pause: float = 0.1,
              **options: Any) -> None:
        if self.pid(name):
            return
        (self.work / "run").mkdir(exist_ok=True)
        output = self.work / f"run/{name}.log"
        with output.open("w") as sink:
            child = subprocess.Popen([str(a) for a in argv], stdin=subprocess.DEVNULL, stdout=sink,
                                     stderr=sink, preexec_fn=os.setsid, **options)
        (self.work / f"run/{name}.pid").write_text(json.dumps([child.pid, self._birth(child.pid)]))
        deadline = time.monotonic() + 180
        while child.poll() is None and time.monotonic() < deadline:
            if ready():
                return
            time.sleep(pause)
        sys.exit(f"{name} did not start: see {output}")

    def stop(self, name: str) -> None:
        if pid := self.pid(name):
            os.kill(pid, signal.SIGINT if name in ("pg", "hub") else signal.SIGTERM)
            deadline = time.monotonic() + 60
            while self.pid(name):
                if time.monotonic() > deadline:
                    os.kill(pid, signal.SIGKILL)
                time.sleep(0.2)
            log(f"stopped {name}")

    def down(self) -> None:
        for name in ("ferryql", "worker", "trino", "delay", "hub", "mariadb", "pg"):
            self.stop(name)

    def logged(self, name: str, text: str) -> bool:
        return text in (self.work / f"run/{name}.log").read_text(errors="replace")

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

    # Databases

    def make_db_folder(self) -> None:
        """System users cannot enter a private home: then `db` is a link into /var/tmp."""
        closed = any(not p.stat().st_mode & 0o001 for p in self.db.parents)
        if os.geteuid() == 0 and closed and not self.db.exists():
            digest = hashlib.sha256(f"{self.work}{time.time_ns()}".encode()).hexdigest()[:12]
            target = Path(f"/var/tmp/gateway-bench-{digest}")
            target.mkdir()
            self.db.unlink(missing_ok=True)
            self.db.symlink_to(target)
        if not self.db.exists():
            self.db.mkdir()
        self.db.chmod(0o755)
        if not any(self.db.iterdir()):  # new or cleaned away: load again
            for marker in self.work.glob("done/load-*"):
                marker.unlink()

    def data_folder(self, name: str, owner: str) -> Path:
        folder = self.db.resolve() / name
        folder.mkdir(mode=0o700, exist_ok=True)
        if os.geteuid() == 0:
            shutil.chown(folder, owner, pwd.getpwnam(owner).pw_gid)
        return folder

    def dsn(self, name: str, database: str = "tpch") -> str:
        return f"host={HOST} port={self.ports[name]} user={USER} dbname={database}"

    def psql(self, name: str, *commands: str, database: str = "tpch") -> str:
        return call(PG_BIN / "psql", "-XqAt", "-vON_ERROR_STOP=1", self.dsn(name, database),
                    *(f"--command={c}" for c in commands))

    def mariadb_client(self) -> list[str]:
        return ["mariadb", "--no-defaults", f"-h{HOST}", f"-P{self.ports['mariadb']}", f"-u{USER}",
                f"-p{PASSWORD}", "--local-infile", "--batch", "--quick", "--skip-column-names"]

    def start_pg(self, name: str, buffers: str) -> None:
        folder, user = self.data_folder(name, "postgres"), as_user("postgres")
        if not (folder / "PG_VERSION").exists():
            call(PG_BIN / "initdb", "-D", folder, "-U", USER, "--auth=trust", "--locale=C",
                 "--encoding=UTF8", "--no-sync", **user)
        settings = PG_SETTINGS | {"port": self.ports[name], "shared_buffers": buffers}
        self.spawn(name, [PG_BIN / "postgres", "-D", folder,
                          *(f"--{key}={value}" for key, value in settings.items())],
                   lambda: self.logged(name, "ready to accept connections"), **user)

    def start_mariadb(self) -> None:
        folder, user = self.data_folder("mariadb", "nobody"), as_user("nobody")
        common = ["--no-defaults", f"--datadir={folder}"]
        if not (folder / "mysql").exists():
            call("mariadb-install-db", *common, "--skip-test-db", "--skip-name-resolve", **user)
        init = folder / "init.sql"
        init.write_text(f"CREATE USER IF NOT EXISTS {USER}@'{HOST}' IDENTIFIED BY '{PASSWORD}';\n"
                        f"GRANT ALL ON *.* TO {USER}@'{HOST}';\n")
        init.chmod(0o644)
        self.spawn("mariadb", [
            "/usr/sbin/mariadbd", *common, f"--bind-address={HOST}",
            f"--port={self.ports['mariadb']}", "--socket=mariadb.sock", f"--init-file={init}",
            "--skip-name-resolve", "--character-set-server=utf8mb4",  # Debian's defaults
            "--collation-server=utf8mb4_general_ci", "--innodb-buffer-pool-size=2G",
            "--innodb-log-file-size=512M", "--innodb-flush-log-at-trx-commit=0",
        ], lambda: self.logged("mariadb", "ready for connections"), **user)

    def load_pg(self) -> None:
        """Schema tpch is the source; schema plain adds the rest for the no-federation run."""
        self.psql("pg", "DROP DATABASE IF EXISTS tpch", "CREATE DATABASE tpch", database="postgres")
        self.psql("pg", "CREATE SCHEMA tpch", "CREATE SCHEMA plain", "CREATE EXTENSION pg_prewarm")
        for table in TABLES:
            name = f"{'tpch' if table in IN_PG else 'plain'}.{table}"
            index = [f"CREATE INDEX ON {name} ({SECONDARY[table]})"] if table in SECONDARY else []
            self.psql("pg", "BEGIN", f"CREATE TABLE {name} ({column_list(table, ' NOT NULL')})",
                      f"\\copy {name} FROM '{self.work}/tbl/{table}.tbl' (DELIMITER '|', FREEZE)",
                      f"ALTER TABLE {name} ADD PRIMARY KEY ({PRIMARY[table]})", *index, "COMMIT",
                      f"VACUUM ANALYZE {name}")
        self.psql("pg", "CHECKPOINT")

    def load_mariadb(self, name: str, tables: Iterable[str]) -> None:
        script = f"DROP DATABASE IF EXISTS {name}; CREATE DATABASE {name}; USE {name};"
        for table in tables:
            script += (f"CREATE TABLE {table} ({column_list(table, ' NOT NULL')},"
                       f" PRIMARY KEY ({PRIMARY[table]}));"
                       f"LOAD DATA LOCAL INFILE '{self.work}/tbl/{table}.tbl' INTO TABLE {table}"
                       " FIELDS TERMINATED BY '|';")
            if table in SECONDARY:
                script += f"ALTER TABLE {table} ADD INDEX ({SECONDARY[table]});"
            script += f"ANALYZE TABLE {table} PERSISTENT FOR ALL;"
        call(*self.mariadb_client(), "-e", script)

    def define_hub(self) -> None:
        self.psql("hub", "DROP DATABASE IF EXISTS tpch (FORCE)", "CREATE DATABASE tpch",
                  database="postgres")
        tuning = "use_remote_estimate 'true', fetch_size '50000'"
        commands = [
            "CREATE EXTENSION postgres_fdw", "CREATE EXTENSION mysql_fdw", "CREATE SCHEMA tpch",
            f"CREATE SERVER pg FOREIGN DATA WRAPPER postgres_fdw OPTIONS (host '{HOST}',"
            f" port '{self.ports['pg']}', dbname 'tpch', {tuning})",
            f"CREATE SERVER mysql FOREIGN DATA WRAPPER mysql_fdw OPTIONS (host '{HOST}',"
            f" port '{self.ports['mariadb']}', {tuning})",
            f"CREATE USER MAPPING FOR {USER} SERVER pg OPTIONS (user '{USER}')",
            f"CREATE USER MAPPING FOR {USER} SERVER mysql"
            f" OPTIONS (username '{USER}', password '{PASSWORD}')"]
        for table in TABLES:
            server = ("pg OPTIONS (schema_name 'tpch')" if table in IN_PG
                      else "mysql OPTIONS (dbname 'tpch')")
            commands.append(f"CREATE FOREIGN TABLE tpch.{table} ({column_list(table, ' NOT NULL')})"
                            f" SERVER {server}")
        self.psql("hub", *commands, *(f"ANALYZE tpch.{table}" for table in TABLES))

    def warm(self) -> None:
        self.psql("pg", "SELECT pg_prewarm(oid) FROM pg_class WHERE relkind IN ('r', 'i')"
                        " AND relnamespace::regnamespace::text IN ('tpch', 'plain')")
        call(*self.mariadb_client(), "tpch", "-e", "SELECT sum(o_custkey) FROM orders;" + "".join(
            f"SELECT max({list(TABLES[t])[-1]}) FROM {t};" for t in IN_MARIADB))
        call(*self.mariadb_client(), "swapped", "-e", "SELECT sum(l_partkey) FROM lineitem;"
             "SELECT max(l_comment) FROM lineitem; SELECT max(ps_comment) FROM partsupp")

    # Trino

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
