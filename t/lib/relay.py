"""A TCP relay in front of a source, which counts round trips, and can die or fall silent."""

import socket
import threading
from contextlib import suppress

from lib.lab import HOST
from lib.listeners import Listener, in_background, without_delay


class Relay(Listener):
    def __init__(self, target_port):
        self.target_port = target_port
        self.sockets = []
        self.requests = 0  # how often a client spoke after its server had
        self.heard = b""  # the last 64 KiB from clients
        self.waiting, self.muted = set(), set()
        self.lock = threading.Lock()
        self.tripped = threading.Event()
        self.heal()
        super().__init__()

    def die_after(self, size):
        """Once the source has sent this much more, all connections close and no new one works."""
        self.fault, self.allowance = "die", size

    def stall_after(self, size):
        """Likewise, but the connections that are open go silent, and new ones work."""
        self.fault, self.allowance = "stall", size

    def mute(self):
        """The connections that are open now pass nothing on any more, either way."""
        self.muted = set(self.sockets)

    def heal(self):
        if self.tripped.is_set():
            self.drop_all()
        self.fault, self.allowance, self.silent = None, 0, set()
        self.tripped.clear()

    def take(self, client):
        try:
            if self.fault == "die" and self.tripped.is_set():
                raise ConnectionRefusedError
            server = socket.create_connection((HOST, self.target_port))
        except OSError:
            client.close()
            return
        self.sockets += [client, server]
        without_delay(client, server)
        in_background(self.pump, client, server, False)
        in_background(self.pump, server, client, True)

    def pump(self, origin, target, is_reply):
        with suppress(OSError):
            while data := origin.recv(1 << 16):
                if origin in self.muted:
                    continue
                if is_reply:
                    self.waiting.discard(target)
                    self.pass_reply(data, target)
                else:
                    self.requests += origin not in self.waiting
                    self.waiting.add(origin)
                    self.heard = (self.heard + data)[-1 << 16:]
                    target.sendall(data)
        with suppress(OSError):
            target.shutdown(socket.SHUT_RDWR)

    def pass_reply(self, data, client):
        with self.lock:
            counts = self.fault and not self.tripped.is_set()
            trips = counts and len(data) >= self.allowance
            passed = b"" if client in self.silent else data[:self.allowance] if counts else data
            self.allowance -= len(passed)
            if trips:
                self.silent = set(self.sockets)
                self.tripped.set()
        client.sendall(passed)
        if trips and self.fault == "die":
            self.drop_all()

    def drop_all(self):
        for each in list(self.sockets):
            with suppress(OSError):
                each.shutdown(socket.SHUT_RDWR)

    def __exit__(self, *error):
        super().__exit__(*error)
        self.drop_all()
        for each in self.sockets:
            each.close()
