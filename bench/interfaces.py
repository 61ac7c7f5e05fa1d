"""
The ways to ask for a result in the matrix: FerryQL's interfaces, and the peers' own clients.
All but `command` stay connected.  No value that they receive may hold a line end.
"""
from __future__ import annotations

import configparser
import csv
import http.client
import json
import subprocess
from contextlib import ExitStack, closing
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any, Callable, NamedTuple, Sequence

from work import HOST, ROOT

END = "end_of_the_result"
CHUNK = 1 << 20


class Answer(NamedTuple):
    rows: int
    first: Sequence[Any] | None = None  # compared if it is the only row; NULL is None or ""

    @staticmethod
    def of(rows: Sequence[Sequence[Any]]) -> Answer:
        return Answer(len(rows), rows[0] if rows else None)


@dataclass
class Client:
    name: str
    ask: Callable[[Any], Answer]


def read_lines(read: Callable[[int], bytes], end: bytes = b"") -> tuple[int, list[str]]:
    """Counts the lines before the line `end`, or all of them, and returns the first two."""
    count, head, tail = 0, b"", b""
    while not (end and tail == end) and (chunk := read(CHUNK)):
        count += chunk.count(b"\n")
        head += chunk if head.count(b"\n") < 2 else b""
        tail = (tail + chunk[-len(end):])[-len(end):] if end else b""
    if tail != end:
        raise RuntimeError("the client ended before its result")
    return count - bool(end), [line.decode(errors="replace") for line in head.split(b"\n", 2)[:2]]


def read_csv(read: Callable[[int], bytes]) -> Answer:
    count, lines = read_lines(read)
    return Answer(count - 1, next(csv.reader(lines[1:])) or [""] if count == 2 else None)


def start(undo: ExitStack, argv: list[Any], **options: Any) -> tuple[IO[bytes], IO[bytes]]:
    """Returns the input and the output of a program that ends with its input."""
    process = undo.enter_context(subprocess.Popen(
        list(map(str, argv)), bufsize=0, stdin=subprocess.PIPE, stdout=subprocess.PIPE, **options))
    assert process.stdin and process.stdout
    return process.stdin, process.stdout


def shell(undo: ExitStack, name: str, argv: list[Any], script: str, separator: str = "|",
          **options: Any) -> Client:
    """A prompt that prints a line for each row.  `script` runs {sql}, and then prints {end}."""
    send, receive = start(undo, argv, **options)

    def ask(sql: str) -> Answer:
        send.write(script.format(sql=sql, end=END).encode())
        count, lines = read_lines(receive.read, f"{END}\n".encode())
        return Answer(count, lines[0].split(separator))
    return Client(name, ask)


def psql(undo: ExitStack, port: int, database: str, user: str = "test") -> Client:
    return shell(undo, "psql", ["psql", "-XAtq", "-v", "ON_ERROR_STOP=1", "-h", HOST, "-p", port,
                                database, user], "{sql};\n\\echo {end}\n")


def jdbc(undo: ExitStack, port: int, database: str, user: str = "test") -> Client:
    send, receive = start(undo, [
        "java", "-XX:+UseSerialGC", "-Xms1g", "-Dfile.encoding=UTF-8", "-cp",
        "/usr/share/java/postgresql.jar", Path(__file__).with_name("Rows.java"),
        f"jdbc:postgresql://{HOST}:{port}/{database}?user={user}"])
    lines = undo.enter_context(open(receive.fileno(), closefd=False))

    def ask(sql: str) -> Answer:
        send.write(f"{' '.join(sql.splitlines())}\n".encode())
        count, _, first = lines.readline().rstrip("\n").partition(" ")
        return Answer(int(count), first.split("|"))
    return Client("JDBC", ask)


def odbc(undo: ExitStack, port: int, database: str, user: str = "test") -> Client:
    """pyodbc on psqlODBC, with the settings that etc/odbc/install gives users."""
    import pyodbc
    shipped = configparser.ConfigParser()
    shipped.read(ROOT / "etc/odbc/odbc.ini")
    keys = dict(shipped["FerryQL"], driver=str(next(Path("/usr/lib").glob("*/odbc/psqlodbcw.so"))),
                port=str(port), database=database, uid=user)
    connection = undo.enter_context(closing(pyodbc.connect(
        ";".join(map("=".join, keys.items())), autocommit=True)))
    return Client("ODBC", lambda sql: Answer.of(connection.execute(sql).fetchall()))


def http_csv(undo: ExitStack, port: int) -> Client:
    connection = undo.enter_context(closing(http.client.HTTPConnection(HOST, port)))

    def ask(sql: str) -> Answer:
        connection.request("POST", "/v1/query", json.dumps({"sql": sql}).encode(),
                           {"Accept": "text/csv"})
        response = connection.getresponse()
        if response.status != 200:
            raise RuntimeError(response.read().decode())
        return read_csv(response.read)
    return Client("HTTP", ask)


def command(name: str, argv: list[Any], **options: Any) -> Client:
    """A new process for each statement, which is its last argument.  It prints CSV."""
    def ask(sql: str) -> Answer:
        with ExitStack() as undo:
            answer = read_csv(start(undo, [*argv, sql], **options)[1].read)
        return answer
    return Client(name, ask)
