"""
Where a reader tries the manual's examples: a folder like a clone, and a gateway that has the
catalogs, tables, files and users that they name.
"""

import os
import re
import shutil
import signal
import subprocess
from contextlib import ExitStack
from pathlib import Path

from lib.gateway import SANITIZER_REPORT, run_ferryql, write_etc
from lib.lab import FERRYQL, HOST, ROOT, program, wait_until
from lib.sources import PostgresDatabase, SQLite

USER, PASSWORD = "ann", "PASSWORD"
CRM = """
CREATE TABLE customers (id int PRIMARY KEY, name text, email text, city text, country text);
INSERT INTO customers SELECT i, 'name ' || i, i || '@example.com', 'Bergen', 'NO'
FROM generate_series(1, 100) i;
CREATE TABLE orders AS SELECT 7 AS id;
CREATE TABLE countries AS SELECT 'NO' AS code;
ANALYZE"""
SHOP = ["CREATE DATABASE sales", "USE sales",
        "CREATE TABLE orders (id bigint PRIMARY KEY, customer_id int, day date, status char(4), "
        "total decimal(10,2), KEY (customer_id), KEY by_day (day))",
        "INSERT INTO orders SELECT seq, seq % 1000, '2024-06-01', 'paid', 19.90 "
        "FROM seq_1_to_20000", "ANALYZE TABLE orders"]
FILES = {"targets.csv": "city,goal\nBergen,10\n", "budget.csv": "day,amount\n01/02/2024,5\n",
         "results.csv": "city,goal,customers\nOslo,5,3\n", "report.sql": "SELECT 1;\n",
         "queries.sql": "SELECT * FROM shop.sales.orders WHERE id = 7;\n"}


def make_sources(stack, lab, postgres_server, mysql):
    """The catalogs that all desks share: the demo's, `crm` and `shop`."""
    postgres_server.plain.run("CREATE DATABASE crm")
    stack.callback(postgres_server.plain.run, "DROP DATABASE crm WITH (FORCE)")
    catalogs = {"crm": PostgresDatabase(postgres_server.port, "crm"), "shop": mysql}
    catalogs["crm"].run(CRM)
    mysql.run(*SHOP)
    stack.callback(mysql.run, "DROP DATABASE sales")
    for name in "fleet", "sales":
        catalogs[name] = SQLite(lab.folder("demo") / f"{name}.db")
        catalogs[name].connect().executescript((ROOT / f"demo/{name}.sql").read_text())
    return catalogs


class Desk(ExitStack):
    """`seen` gathers what the examples have printed."""

    def __init__(self, lab, catalogs):
        super().__init__()
        self.lab, self.folder, self.seen, self.servers = lab, lab.folder("desk"), "", []
        self.port, self.http_port = lab.free_port(), lab.free_port()
        self.etc = shutil.copytree(ROOT / "etc", self.folder / "etc")
        self.places = {"5433": self.port, "8433": self.http_port, "/etc/ferryql": self.etc,
                       "/etc/trino": self.etc, "/var/lib/ferryql": self.folder / "data"}
        lake = {"connector.name": "files", "files.location": "../lake", "allow-writes": "true"}
        write_etc(self.etc, {**catalogs, "lake": lake, "store": {"connector.name": "store"}}, {
            "port": self.port, "http-port": self.http_port, "python.enabled": "true",
            "audit-log": "audit.log", "log.slow-statements": "1ms"})
        self.write_files()
        self.env = {**os.environ, "HOME": str(self.folder), "LC_ALL": "C.UTF-8",
                    "PATH": f"{self.folder}/build:{Path(program('pgbench')).parent}:"
                            f"{os.environ['PATH']}",
                    "ODBCINI": str(self.folder / ".odbc.ini"), "no_proxy": HOST,
                    "PGPASSWORD": PASSWORD, "EDITOR": f"cp {self.folder}/edited"}
        for user in USER, "admin", "demo":
            run_ferryql("user", "add", user, "--admin", cwd=self.folder, input=PASSWORD, check=True)
        self.callback(self.stop_servers)

    def write_files(self):
        (self.folder / "build").mkdir()
        (self.folder / "build/ferryql").symlink_to(FERRYQL)
        (self.folder / "node_modules").symlink_to(ROOT / "t/clients/node_modules")
        shutil.copy(self.etc / "catalog/crm.properties", self.folder / "edited")
        for name, text in FILES.items():
            (self.folder / name).write_text(text)
        for day in range(1, 21):
            partition = self.folder / f"lake/web/events/day=2024-06-{day:02}"
            partition.mkdir(parents=True)
            (partition / "0.csv").write_text(f"user_id,country\n{4700 + day},NO\n")
        source = self.etc / "odbc/odbc.ini"
        source.write_text(self.localize(source.read_text()))

    def localize(self, text):
        """Puts this desk's ports and folders in place of the manual's."""
        return re.sub("|".join(self.places), lambda found: str(self.places[found[0]]), text)

    def serve(self, command="ferryql serve"):
        if "--takeover" not in command:
            self.stop_servers()
        server = self.lab.start(["bash", "-c", f"cd {self.folder} && exec {command}"],
                                self.lab.folder("log"), env=self.env, stop_signal=signal.SIGINT)
        self.servers.append(server)
        wait_until(lambda: "is listening" in server.log() or not server.running())
        assert server.running(), server.log()

    def stop_servers(self):
        while self.servers:
            server = self.servers.pop()
            assert not server.stop() and not SANITIZER_REPORT.search(server.log()), server.log()

    def run(self, *argv, text=f"{PASSWORD}\n", may_fail=False):
        """With no terminal, a program that asks for a password reads `text`."""
        done = subprocess.run(list(map(str, argv)), input=text, cwd=self.folder, env=self.env,
                              stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True,
                              start_new_session=True, timeout=120)
        assert may_fail or not done.returncode, f"{argv}\n{text}\n{done.stdout}"
        self.seen += done.stdout
        return done.stdout

    def psql(self, sql, port=None, user=USER, database="ferryql", **options):
        return self.run(program("psql"), "-X", "-v", "ON_ERROR_STOP=1", "-h", HOST,
                        "-p", port or self.port, "-U", user, database, text=sql, **options)

    def logs(self):
        return "".join(server.log() for server in self.servers) + (
            self.folder / "audit.log").read_text()
