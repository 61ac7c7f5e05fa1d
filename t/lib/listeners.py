"""What the relays and the scripted servers share."""

import socket
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from lib.lab import HOST


def in_background(work, *arguments):
    threading.Thread(target=work, args=arguments, daemon=True).start()


def without_delay(*ends):
    for end in ends:
        end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)


class Listener:
    """Gives each client to `take`, from its start to the end of a `with`."""

    def __init__(self, address=(HOST, 0)):
        self.listener = socket.create_server(address)
        self.port = self.listener.getsockname()[1]
        in_background(self.accept)

    def accept(self):
        with suppress(OSError):
            while True:
                self.take(self.listener.accept()[0])

    def take(self, client):
        raise NotImplementedError

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.listener.shutdown(socket.SHUT_RDWR)
        self.listener.close()


@contextmanager
def http_server(answer):
    """`answer` is given the handler and the body of each request."""
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            answer(self, self.rfile.read(int(self.headers.get("Content-Length", 0))))

        do_POST = do_DELETE = do_GET

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer((HOST, 0), Handler) as server:
        in_background(server.serve_forever, 0.01)
        try:
            yield server
        finally:
            server.shutdown()
