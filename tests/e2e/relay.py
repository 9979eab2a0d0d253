"""Stands between swhy and a test's own database server, to watch the traffic or to break it."""

import select
import socket
import threading
from contextlib import contextmanager


class Relay:
    """When swhy first sends `trigger`, `action` runs; it may give "cut" or "stall" to end the answer early."""

    def __init__(self, listener, target, trigger, action):
        self.listener, self.target, self.trigger, self.action = listener, target, trigger, action
        self.port = listener.getsockname()[1]
        self.sent = b""
        self.connections = 0
        self.stopped = threading.Event()

    def serve(self):
        while not self.stopped.is_set():
            if select.select([self.listener], [], [], 0.05)[0]:
                self.connections += 1
                with self.listener.accept()[0] as client, socket.socket(socket.AF_UNIX) as server:
                    client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                    server.connect(str(self.target))
                    self.carry(client, server)

    def carry(self, client, server):
        fault, allowance = None, 8000  # bytes: past the description of the columns, and among the rows
        while True:
            source = select.select([client, server], [], [])[0][0]
            data = source.recv(1 << 16)
            if not data:
                return
            if source is client:
                self.sent += data
                if self.trigger and self.trigger in data:
                    self.trigger, fault = None, self.action()
                server.sendall(data)
            elif fault not in ("cut", "stall") or len(data) < allowance:
                allowance -= len(data) if fault else 0
                client.sendall(data)
            else:
                client.sendall(data[:allowance])
                if fault == "stall":
                    self.stopped.wait()
                return

    @property
    def packets(self):
        """What swhy sent: its login, then one command each."""
        packets, rest = [], self.sent
        while rest:
            length = int.from_bytes(rest[:3], "little")
            packets.append(rest[4 : 4 + length])
            rest = rest[4 + length :]
        return packets


@contextmanager
def relay(target, trigger=None, action=None):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        running = Relay(listener, target, trigger, action)
        thread = threading.Thread(target=running.serve)
        thread.start()
        try:
            yield running
        finally:
            running.stopped.set()
            thread.join()
