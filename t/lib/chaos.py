"""A loopback proxy that cuts, resets and stalls connections at random places in the stream."""

import socket
import struct
import threading
from collections import Counter
from contextlib import suppress

from lib.lab import HOST
from lib.listeners import Listener, in_background, without_delay

FAULTS = ["cut", "reset", "pause", "stall"]
WEIGHTS = [8, 8, 3, 1]
PAUSE_SECONDS = 0.05


class Link:
    """One connection.  Its fault strikes once so many bytes have gone one way."""

    def __init__(self, proxy, client, server):
        self.proxy, self.ends = proxy, (client, server)
        self.closed = threading.Event()
        self.is_stalled = False
        self.plan_fault()

    def plan_fault(self):
        random = self.proxy.random
        self.fault = random.choices(FAULTS, WEIGHTS)[0]
        self.origin = self.ends[random.random() < 0.8]
        self.allowance = int(2 ** random.uniform(6, 20 if self.origin is self.ends[1] else 15))

    def pump(self, origin, target):
        with suppress(OSError):
            while data := origin.recv(1 << 16):
                if not self.is_stalled:
                    self.pass_on(data, origin, target)
        self.close()

    def pass_on(self, data, origin, target):
        if origin is self.origin and self.proxy.is_wild:
            if len(data) > self.allowance:
                target.sendall(data[:self.allowance])
                data = data[self.allowance:]
                if not self.strike():
                    return
            else:
                self.allowance -= len(data)
        target.sendall(data)

    def strike(self):
        """True if the connection goes on."""
        self.proxy.count(self.fault)
        if self.fault == "pause":
            self.closed.wait(PAUSE_SECONDS)
            self.plan_fault()
            return True
        self.is_stalled = True
        if self.fault == "reset":
            # Wakes the reader without a word to the peer, so that closing sends the reset.
            self.ends[0].setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
            self.ends[0].shutdown(socket.SHUT_RD)
        elif self.fault == "cut":
            self.ends[0].shutdown(socket.SHUT_RDWR)
        return False

    def close(self):
        self.closed.set()
        for end in self.ends:
            with suppress(OSError):
                end.shutdown(socket.SHUT_RD)

    def serve(self):
        with self.ends[0], self.ends[1]:
            replies = threading.Thread(target=self.pump, args=self.ends[::-1], daemon=True)
            replies.start()
            self.pump(*self.ends)
            replies.join()
        self.proxy.links.discard(self)


class Chaos(Listener):
    def __init__(self, target_port, random):
        self.target_port, self.random = target_port, random
        self.is_wild = True
        self.links, self.faults, self.lock = set(), Counter(), threading.Lock()
        super().__init__()

    def count(self, fault):
        with self.lock:
            self.faults[fault] += 1

    def calm_down(self):
        self.is_wild = False
        for link in list(self.links):
            if link.is_stalled:
                link.close()

    def take(self, client):
        server = socket.create_connection((HOST, self.target_port))
        without_delay(client, server)
        link = Link(self, client, server)
        self.links.add(link)
        in_background(link.serve)

    def __exit__(self, *error):
        super().__exit__(*error)
        for link in list(self.links):
            link.close()
