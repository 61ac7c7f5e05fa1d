"""A client for each engine.  query() returns the rows, and count() only receives them."""
from __future__ import annotations

import http.client
import json
import re
import select
import subprocess
import threading
import time
from typing import Any, Callable, Iterator
from urllib.parse import urlsplit

from dataset import DUCKDB_CONFIG
from stack import Stack
from tpch import TABLES
from work import HOST, USER

Rows = list[Any]


def timed(action: Callable[[], Any]) -> tuple[float, Any]:
    start = time.perf_counter()
    value = action()
    return time.perf_counter() - start, value


class PgClient:
    def __init__(self, dsn: str, timeout: float) -> None:
        import psycopg  # imported late: `up` installs it
        self.connection = psycopg.connect(dsn, autocommit=True, prepare_threshold=None)
        self.timeout = timeout
        self.deadline: float | None = None
        threading.Thread(target=self._watch, daemon=True).start()

    def _watch(self) -> None:
        while not self.connection.closed:
            deadline = self.deadline
            if deadline and time.monotonic() > deadline:
                self.connection.cancel()
            time.sleep(0.25)

    def _execute(self, sql: str, parameters: list[Any] | None = None) -> Any:
        self.deadline = deadline = time.monotonic() + self.timeout
        try:
            return self.connection.execute(sql, parameters)
        except Exception:
            if time.monotonic() > deadline:
                raise TimeoutError from None
            raise
        finally:
            self.deadline = None

    def query(self, sql: str) -> Rows:
        rows: Rows = self._execute(sql).fetchall()
        return rows

    def count(self, sql: str, parameters: list[Any] | None = None) -> int:
        return int(self._execute(sql, parameters).rowcount)

    def close(self) -> None:
        self.connection.close()


class TrinoClient:
    def __init__(self, port: int, timeout: float, session: list[str] | None = None) -> None:
        self.http = http.client.HTTPConnection(HOST, port, timeout=timeout + 30)
        settings = [f"query_max_run_time={timeout:g}s", *(session or [])]
        self.headers = {"X-Trino-User": USER, "X-Trino-Session": ",".join(settings)}

    def _pages(self, sql: str) -> Iterator[bytes]:
        self.http.request("POST", "/v1/statement", sql.encode(), self.headers)
        while True:
            response = self.http.getresponse()
            page = response.read()
            if response.status != 200:
                raise RuntimeError(f"HTTP {response.status}: {page[:200]!r}")
            yield page
            if not (following := re.search(rb'"nextUri":"([^"]+)"', page[:2000])):
                break
            self.http.request("GET", urlsplit(following[1].decode()).path, None, self.headers)
        if error := json.loads(page).get("error"):
            if error["errorName"] == "EXCEEDED_TIME_LIMIT":
                raise TimeoutError
            raise RuntimeError(error["message"])

    def query(self, sql: str) -> Rows:
        return [row for page in self._pages(sql) for row in json.loads(page).get("data", [])]

    def count(self, sql: str) -> int:
        return sum(page.count(b"],[") + (b'"data":[[' in page) for page in self._pages(sql))

    def close(self) -> None:
        self.http.close()


class DuckClient:
    """DuckDB in its own interpreter; JSON lines both ways."""
    WORKER = f"""
import duckdb, json, sys
db = duckdb.connect(config={DUCKDB_CONFIG})
for line in sys.stdin:
    try:
        reply = dict(rows=db.execute(json.loads(line)).fetchall())
        reply["names"] = [column[0] for column in db.description]
    except duckdb.Error as error:
        reply = dict(error=str(error))
    print(json.dumps(reply, default=str), flush=True)
"""

    def __init__(self, stack: Stack, timeout: float) -> None:
        self.timeout = timeout
        self.names: list[str] = []
        self.worker = subprocess.Popen([stack.duckdb_python, "-c", self.WORKER], text=True,
                                       stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.query("SET enable_progress_bar = false")

    def with_tpch(self, stack: Stack, kind: str = "VIEW") -> DuckClient:
        """A VIEW reads the Parquet file each time, and a TABLE is in DuckDB's own storage."""
        for table in TABLES:
            self.query(f"CREATE {kind} {table} AS FROM '{stack.lake}/{table}/data.parquet'")
        return self

    def query(self, sql: str) -> Rows:
        assert self.worker.stdout
        print(json.dumps(sql), file=self.worker.stdin, flush=True)
        if not select.select([self.worker.stdout], [], [], self.timeout)[0]:
            raise TimeoutError
        reply = json.loads(self.worker.stdout.readline())
        if "error" in reply:
            raise RuntimeError(reply["error"])
        self.names = reply["names"]
        return list(reply["rows"])

    def count(self, sql: str) -> int:
        return len(self.query(sql))

    def close(self) -> None:
        self.worker.kill()
        self.worker.wait()
