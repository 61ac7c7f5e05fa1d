"""Installs the tools, and generates TPC-H's queries and files at one scale factor."""
from __future__ import annotations

import os
import re
import shutil
import sqlite3
import subprocess
import sys
import zipfile
from contextlib import closing
from pathlib import Path

from tpch import IN_SQLITE, PRIMARY, TABLES, column_list
from work import ROOT, Work, call, log

PG_VERSION = 15
APT = [f"postgresql-{PG_VERSION}", f"postgresql-{PG_VERSION}-mysql-fdw", "mariadb-server-core",
       "mariadb-client-core", "python3-psycopg", "python3-pymysql"]
DUCKDB = "python-duckdb=1.5.1"
TRINO = Path(os.environ.get("FERRYQL_SERVERS", Path.home() / ".cache/ferryql/servers")) / "trino"
DUCKDB_CONFIG = {"threads": 2, "autoinstall_known_extensions": False}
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


class Dataset(Work):
    def __init__(self, work: Path, port: int) -> None:
        super().__init__(work, port)
        self.java = TRINO / "bin/java"
        self.trino_home = TRINO / "opt/trino-server"
        self.duckdb_python = self.work / "env/duckdb/bin/python"
        self.arrow_python = TRINO.with_name("arrow") / "bin/python"
        self.lake = self.work / "lake/tpch"

    @property
    def scale(self) -> float:
        if not (self.work / "scale").exists():
            sys.exit(f"no data in {self.work}: run `up` first")
        return float((self.work / "scale").read_text())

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
