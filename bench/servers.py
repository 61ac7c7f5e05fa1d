"""Starts PostgreSQL and MariaDB, and loads a dataset into them."""
from __future__ import annotations

import hashlib
import os
import pwd
import shutil
import time
from pathlib import Path
from typing import Any, Iterable

from dataset import PG_VERSION, Dataset
from tpch import IN_MARIADB, IN_PG, PRIMARY, SECONDARY, TABLES, column_list
from work import HOST, PASSWORD, USER, call

PG_BIN = Path(f"/usr/lib/postgresql/{PG_VERSION}/bin")
PG_SETTINGS = {"listen_addresses": HOST, "unix_socket_directories": "", "work_mem": "256MB",
               "maintenance_work_mem": "512MB", "effective_cache_size": "8GB",
               "random_page_cost": "1.1", "jit": "off", "fsync": "off", "wal_level": "minimal",
               "max_wal_senders": "0", "max_wal_size": "2GB"}


def as_user(name: str) -> dict[str, Any]:
    """subprocess options that drop root to a server's system user."""
    if os.geteuid():
        return {}
    entry = pwd.getpwnam(name)
    return {"user": entry.pw_uid, "group": entry.pw_gid, "extra_groups": [], "cwd": "/"}


class Databases(Dataset):
    @property
    def db(self) -> Path:
        return self.work / "db"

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
