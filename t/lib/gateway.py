"""The program under test."""

import re
import signal
import socket
import subprocess
from pathlib import Path

import pytest

from lib.answers import ask
from lib.lab import FERRYQL, HOST
from lib.sources import pg_connect

STORE = {"connector.name": "store"}
# Outlasts the metadata cache.
METADATA_SECONDS = 1.1
SANITIZER_REPORT = re.compile(r"(Address|Leak|Thread|UndefinedBehavior)Sanitizer|runtime error:")


def write_properties(path, properties):
    path.write_text("".join(f"{key}={value}\n" for key, value in properties.items()))


def write_etc(etc, catalogs, properties=None):
    """`catalogs` maps each name to a source, or to the keys of its catalog file."""
    (etc / "catalog").mkdir(parents=True, exist_ok=True)
    for name, source in catalogs.items():
        write_properties(etc / "catalog" / f"{name}.properties",
                         getattr(source, "properties", source))
    if properties:
        write_properties(etc / "ferryql.properties", properties)
    return etc


def run_ferryql(*args, **options):
    """Runs a command to its end.  It may fail, but not crash."""
    done = subprocess.run([FERRYQL, *map(str, args)], capture_output=True, text=True, timeout=120,
                          **options)
    assert done.returncode >= 0 and not SANITIZER_REPORT.search(done.stderr), done.stderr
    return done


def run_make(*args):
    """Runs make in the folder where the program was built."""
    build = Path(FERRYQL).parent
    if not (build / "Makefile").exists():
        pytest.skip("the program was not built by configure and make")
    done = subprocess.run(["make", "-s", "-C", build, "-o", "Makefile", *args],
                          capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def add_user(data, name, *options, password="x"):
    run_ferryql("user", "add", name, *options, "--data", data, input=password, check=True)


def is_sanitized(gateway):
    return "san.so" in Path(f"/proc/{gateway.process.pid}/maps").read_text()


def peak_megabytes(gateway):
    """0 under a sanitizer, whose own memory hides ours."""
    status = Path(f"/proc/{gateway.process.pid}/status").read_text()
    return 0 if is_sanitized(gateway) else int(status.split("VmHWM:")[1].split()[0]) >> 10


class Gateway:
    """`ferryql serve`.  As a context manager, it is stopped and checked at the end."""

    def __init__(self, lab, catalogs, properties=None, args=("--trust",), env=None, data=None,
                 port=None):
        folder = lab.folder("gateway")
        self.etc = write_etc(folder / "etc", catalogs, properties)
        self.data = data or folder / "data"
        self.data.mkdir(exist_ok=True)
        self.port = port or lab.free_port()
        self.http_port = lab.free_port()
        self.process = lab.start(
            [FERRYQL, "serve", *args, "--etc", self.etc, "--data", self.data,
             "--port", self.port, "--http-port", self.http_port], folder, env=env,
            stop_signal=signal.SIGINT)
        self.process.wait_until(self.knock)

    def knock(self):
        """The server says that it listens once both ports and its control socket are ready."""
        if "is listening" not in self.process.log():
            raise ConnectionRefusedError
        return socket.create_connection((HOST, self.port))

    def connect(self, dbname="ferryql", **options):
        return pg_connect(self.port, dbname, **options)

    def run(self, *statements, dbname="ferryql"):
        """Returns the rows of the last statement."""
        with self.connect(dbname) as connection:
            for statement in statements:
                cursor = connection.execute(statement)
            return cursor.fetchall() if cursor.description else []

    def ask(self, sql):
        with self.connect() as connection:
            return ask(connection, sql)

    def command(self, sql, *arguments, **options):
        """`ferryql query` on the same folders, as CSV."""
        return run_ferryql("query", "--etc", self.etc, "--data", self.data, "--format=csv",
                           *arguments, sql, **options)

    def stop(self):
        """Fails the test if the server crashed, stops badly or a sanitizer spoke."""
        status = self.process.stop()
        if status or SANITIZER_REPORT.search(self.process.log()):
            self.process.fail(f"ended with status {status}")

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.stop()
