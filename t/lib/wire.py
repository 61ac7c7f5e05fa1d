"""A client of the wire protocol that sends exactly what a test tells it to."""

import socket
import struct

from lib.lab import HOST

PROTOCOL_3_0 = 196608


def string(text):
    return (text if isinstance(text, bytes) else text.encode()) + b"\0"


def counted(form, numbers):
    return struct.pack(f"!H{len(numbers)}{form}", len(numbers), *numbers)


def message(kind, body=b""):
    return kind.encode() + struct.pack("!I", len(body) + 4) + body


def startup(version=PROTOCOL_3_0, **parameters):
    pairs = b"".join(string(name) + string(value) for name, value in parameters.items())
    return message("", struct.pack("!I", version) + pairs + b"\0")


def query(sql):
    return message("Q", string(sql))


def parse(sql, name="", types=()):
    return message("P", string(name) + string(sql) + counted("I", types))


def bind(values=(), statement="", portal="", formats=(), results=()):
    fields = b"".join(b"\xff" * 4 if value is None else struct.pack("!I", len(value)) + value
                      for value in values)
    return message("B", string(portal) + string(statement) + counted("H", formats)
                   + struct.pack("!H", len(values)) + fields + counted("H", results))


def describe(kind, name=""):
    return message("D", kind.encode() + string(name))


def execute(portal="", limit=0):
    return message("E", string(portal) + struct.pack("!I", limit))


def close(kind, name=""):
    return message("C", kind.encode() + string(name))


SYNC = message("S")
FLUSH = message("H")


def fields(body):
    """Of an error or a notice."""
    return {part[:1].decode(): part[1:].decode(errors="replace")
            for part in body.split(b"\0") if part}


def without_origins(body):
    """A row description without the OID and column number of each field's table."""
    columns, rest = [], body[2:]
    while rest:
        name, rest = rest.split(b"\0", 1)
        columns.append((name, rest[6:18]))
        rest = rest[18:]
    return columns


def essence(kind, body):
    """What two servers must agree on."""
    if kind in "EN":
        return kind, fields(body)["C"], fields(body).get("P")
    return kind, without_origins(body) if kind == "T" else body


class Wire:
    """With a database, it logs in to a server that asks for no password."""

    def __init__(self, port, database=None):
        self.socket = socket.create_connection((HOST, port), timeout=60)
        self.stream = self.socket.makefile("rb")
        self.port = port
        if database:
            self.greeting = self.exchange(startup(user="test", database=database))

    def send(self, *messages):
        self.socket.sendall(b"".join(messages))

    def receive(self):
        """The next message's kind and body; None once the server has hung up."""
        try:
            header = self.stream.read(5)
        except ConnectionResetError:
            return None
        if not header:
            return None
        return chr(header[0]), self.stream.read(int.from_bytes(header[1:], "big") - 4)

    def exchange(self, *messages, until="Z", times=1):
        self.send(*messages)
        replies = []
        while times and (reply := self.receive()):
            replies.append(reply)
            times -= reply[0] in until
        return replies

    def cancel(self, key=None):
        key = key or dict(self.greeting)["K"]
        with Wire(self.port) as other:
            other.exchange(message("", struct.pack("!HH", 1234, 5678) + key))

    def close(self):
        self.stream.close()
        self.socket.close()

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.close()


def kinds(replies):
    return "".join(kind for kind, _ in replies)


def error_of(replies):
    return fields(dict(replies)["E"])
