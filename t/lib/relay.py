"""A TCP relay to a test's own server, which counts round trips and can swallow answers."""

import socket
import socketserver
import threading
from contextlib import suppress
from select import select

from lib.lab import HOST


class Link(socketserver.BaseRequestHandler):
    def handle(self):
        relay, client = self.server, self.request
        era, last = relay.era, None
        with socket.create_connection((HOST, relay.target)) as server, suppress(OSError):
            while data := (sender := select([client, server], [], [])[0][0]).recv(65536):
                relay.requests += sender is client and last is not client
                last = sender
                if era == relay.era:
                    (server if sender is client else client).sendall(data)


class Relay(socketserver.ThreadingTCPServer):
    daemon_threads = True

    def __init__(self, target):
        super().__init__((HOST, 0), Link)
        self.target = target
        self.port = self.server_address[1]
        self.requests = 0  # how often a client spoke after its server had
        self.era = 0
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()

    def mute(self):
        """The connections that are open now pass nothing on any more."""
        self.era += 1

    def __exit__(self, *error):
        self.shutdown()
        self.server_close()
