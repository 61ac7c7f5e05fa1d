"""A work folder: the set-up steps that it has completed, and the servers that it has started."""
from __future__ import annotations

import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path
from typing import Any, Callable

HOST, USER, PASSWORD = "127.0.0.1", "bench", "bench"
ROOT = Path(__file__).resolve().parents[1]
PROGRAM = Path(os.environ.get("FERRYQL", ROOT / "build/ferryql"))
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache").expanduser()
WORK = Path(os.environ.get("BENCH_WORK", CACHE / "gateway-bench"))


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


def write_properties(path: Path, values: dict[str, Any]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(f"{key}={value}\n" for key, value in values.items()))


class Work:
    def __init__(self, work: Path, port: int) -> None:
        self.work = work.expanduser().resolve()
        self.work.mkdir(parents=True, exist_ok=True)
        names = ("pg", "mariadb", "hub", "trino", "farpg", "farmariadb", "ferryql")
        self.ports = {name: port + i for i, name in enumerate(names)}

    def once(self, step: str, action: Callable[[], Any]) -> None:
        """Runs a set-up step unless it has completed before."""
        marker = self.work / "done" / step
        if not marker.exists():
            log(f"{step} ...")
            action()
            marker.parent.mkdir(exist_ok=True)
            marker.touch()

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

    def logged(self, name: str, text: str) -> bool:
        return text in (self.work / f"run/{name}.log").read_text(errors="replace")
