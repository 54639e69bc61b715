"""Radios on 127.0.0.1, each on a port of its own."""

import contextlib
import socket
import struct
import threading
import time

GREETING = b"RTL0" + struct.pack(">II", 5, 29)
PATIENCE = 60  # seconds; only a failing test waits this long


def eventually(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.002)


class Server:
    """Runs `serve` on a thread, from entering the context until leaving it."""

    def __init__(self):
        self._listener = socket.create_server(("127.0.0.1", 0))
        self._listener.settimeout(0.02)
        self.port = self._listener.getsockname()[1]
        self.stopping = threading.Event()
        self._sockets = [self._listener]
        self._thread = threading.Thread(target=self._run)

    def __enter__(self):
        self._thread.start()
        return self

    def __exit__(self, *_exception):
        self.stopping.set()
        for each in self._sockets:
            with contextlib.suppress(OSError):
                each.shutdown(socket.SHUT_RDWR)
        self._thread.join()
        for each in self._sockets:
            each.close()

    def accept(self):
        while not self.stopping.is_set():
            with contextlib.suppress(TimeoutError):
                connection, _ = self._listener.accept()
                connection.settimeout(PATIENCE)
                connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                self._sockets.append(connection)
                return connection
        raise ConnectionAbortedError

    def _run(self):
        with contextlib.suppress(OSError):  # the client may leave at any moment
            self.serve()


def receive_all(connection):
    return b"".join(iter(lambda: connection.recv(4096), b""))


class RtlTcpServer(Server):
    """Sends `pieces` apart, waiting for those that are events. Then it hangs up, drips or is silent."""

    def __init__(self, *pieces, hang_up=False, keep_alive=False):
        super().__init__()
        self.url = f"rtl_tcp://127.0.0.1:{self.port}"
        self._pieces, self._hang_up, self._keep_alive = pieces, hang_up, keep_alive
        self._commands = None

    def serve(self):
        connection = self.accept()
        for piece in self._pieces:
            if isinstance(piece, threading.Event):
                eventually(lambda event=piece: event.is_set() or self.stopping.is_set())
            else:
                connection.sendall(piece)
                time.sleep(0.002)
        while self._keep_alive and not self.stopping.wait(0.1):
            connection.sendall(bytes(2))
        if self._hang_up:
            connection.shutdown(socket.SHUT_WR)
        self._commands = list(struct.iter_unpack(">Bi", receive_all(connection)))

    def commands(self):
        """All that the client sent, once it has hung up."""
        eventually(lambda: self._commands is not None)
        return self._commands


class RedPitayaServer(Server):
    """Sends 1024 samples each time `allowance` permits, since the driver stalls on a full socket."""

    def __init__(self, samples):
        super().__init__()
        self.url = f"soapy:driver=redpitaya,addr=127.0.0.1,port={self.port}"
        self.allowance = threading.Semaphore(4)
        self._samples = samples
        self._words = None

    def serve(self):
        connections = [self.accept(), self.accept()]
        roles = {struct.unpack("<I", each.recv(4))[0]: each for each in connections}
        for start in range(0, len(self._samples), 1024):
            eventually(lambda: self.allowance.acquire(timeout=0.02) or self.stopping.is_set())
            roles[1].sendall(self._samples[start : start + 1024].tobytes())
        self._words = [divmod(word, 2**28) for (word,) in struct.iter_unpack("<I", receive_all(roles[0]))]

    def control_words(self):
        """Pairs of kind and value, once the client has hung up."""
        eventually(lambda: self._words is not None)
        return self._words
