"""A scratch folder and the processes that run in it."""

import os
import random
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from contextlib import ExitStack, suppress
from pathlib import Path

import psycopg
import pymysql
import pytest

HOST = "127.0.0.1"
ROOT = Path(__file__).resolve().parents[2]
FERRYQL = Path(os.environ.get("FERRYQL", ROOT / "build/ferryql")).resolve()
SERVERS = Path(os.environ.get("FERRYQL_SERVERS", Path.home() / ".cache/ferryql/servers"))
PORTS = range(10000, 25000)
START_SECONDS = 120
STOP_SECONDS = 30
NOT_READY = (OSError, psycopg.OperationalError, pymysql.OperationalError)


def program(name):
    """Finds a program on PATH or in Debian's usual places, or skips the test."""
    places = ["/usr/lib/postgresql/15/bin", os.environ.get("PATH", ""), "/usr/sbin"]
    return shutil.which(name, path=os.pathsep.join(places)) or pytest.skip(f"{name} is missing")


def wait_until(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def unprivileged():
    """The user for a server that refuses to run as root; None for the current one."""
    return "nobody" if os.geteuid() == 0 else None


def server_home(name):
    """The folder of one of tools/servers, or skips the test."""
    if not (SERVERS / name / "installed").exists():
        pytest.skip(f"{name} is not installed; t/run installs it with micromamba")
    return SERVERS / name


def java(*arguments):
    """A command line for the Java that comes with Trino, set to start quickly."""
    return [server_home("trino") / "bin/java", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC",
            "-XX:-UsePerfData", "-Duser.timezone=UTC", "-Dfile.encoding=UTF-8", *arguments]


class Process:
    """A program with its output in a log file."""

    def __init__(self, argv, folder, user=None, env=None, stop_signal=signal.SIGTERM):
        self.argv = [str(word) for word in argv]
        self.stop_signal = stop_signal
        self.log_path = folder / f"{Path(argv[0]).name}.log"
        with self.log_path.open("wb") as log:
            self.popen = subprocess.Popen(
                self.argv, stdin=subprocess.DEVNULL, stdout=log, stderr=log, cwd=folder,
                user=user, env={**os.environ, **(env or {})}, process_group=0)
        self.pid = self.popen.pid

    def log(self):
        return self.log_path.read_text(errors="replace")

    def running(self):
        return self.popen.poll() is None

    def fail(self, what):
        pytest.fail(f"{self.argv[0]} {what}:\n{self.log()[-6000:]}", pytrace=False)

    def wait_until(self, connect):
        """Returns once `connect()` gives something to close."""
        deadline = time.monotonic() + START_SECONDS
        while self.running() and time.monotonic() < deadline:
            with suppress(*NOT_READY):
                connect().close()
                return
            time.sleep(0.02)
        self.fail("did not start")

    def wait_for_success(self):
        if self.popen.wait(START_SECONDS):
            self.fail("failed")

    def stop(self):
        """Returns the exit status."""
        if self.running():
            self.popen.send_signal(self.stop_signal)
            try:
                self.popen.wait(STOP_SECONDS)
            except subprocess.TimeoutExpired:
                os.killpg(self.pid, signal.SIGKILL)
        return self.popen.wait()


class Lab(ExitStack):
    """Closing it stops what it started and removes its folder."""

    def __init__(self):
        super().__init__()
        self.root = Path(self.enter_context(tempfile.TemporaryDirectory(prefix="ferryql-test-")))
        self.root.chmod(0o755)
        self.ports = set()

    def folder(self, name):
        return Path(tempfile.mkdtemp(prefix=f"{name}-", dir=self.root))

    def free_port(self):
        """Below the kernel's own range, where a connection might take it before its server."""
        while True:
            port = random.SystemRandom().choice(PORTS)
            if port not in self.ports:
                self.ports.add(port)
                with suppress(OSError), socket.create_server((HOST, port)):
                    return port

    def start(self, argv, folder, **options):
        process = Process(argv, folder, **options)
        self.callback(process.stop)
        return process
