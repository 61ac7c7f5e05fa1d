"""Gives a server that has neither of them TLS and, for HTTP, a login."""

import base64
import select
import socket
import ssl
from contextlib import suppress

from lib.listeners import Listener, in_background, without_delay

TLS_HANDSHAKE = b"\x16"
REFUSAL = b"HTTP/1.1 401 Unauthorized\r\nContent-Length: 0\r\nConnection: close\r\n\r\n"


class TlsFront(Listener):
    """A client that does not begin with TLS is passed on as it is."""

    def __init__(self, certificates, address, target, login=None):
        self.context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        self.context.load_cert_chain(certificates / "server.crt", certificates / "server.key")
        self.target, self.token = target, login and base64.b64encode(login.encode())
        self.sessions = 0  # with TLS
        super().__init__(address)

    def take(self, client):
        in_background(self.serve, client)

    def serve(self, client):
        with suppress(OSError), client, socket.create_connection(self.target) as server:
            without_delay(client, server)
            if client.recv(1, socket.MSG_PEEK) != TLS_HANDSHAKE:
                return self.pump(client, server)
            with self.context.wrap_socket(client, server_side=True) as secure:
                self.sessions += 1
                self.pump(secure, server)

    def pump(self, client, server):
        """One thread serves both ways, since a TLS session cannot be shared."""
        while True:
            for origin in select.select([client, server], [], [])[0]:
                data = origin.recv(1 << 16)
                if not data:
                    return
                if origin is client and self.is_refused(data):
                    return client.sendall(REFUSAL)
                (server if origin is client else client).sendall(data)

    def is_refused(self, data):
        return self.token and b" HTTP/1.1\r\n" in data and b"Basic " + self.token not in data
