"""A real HTTP server on loopback that counts what it is asked, and can misbehave."""

import hashlib
import threading
import time
import zlib
from contextlib import suppress
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

from tests.support.upstream import Answer, as_answer


class Seen(NamedTuple):
    method: str
    path: str
    headers: dict
    at: float


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def __getattr__(self, name):
        if name.startswith("do_"):
            return self.serve
        raise AttributeError(name)

    def serve(self):
        headers = {name.lower(): value for name, value in self.headers.items()}
        self.server.seen.append(Seen(self.command, self.path, headers, time.monotonic()))
        route = self.server.routes.get(self.path, self.server.fallback)
        with suppress(OSError):
            answer = route(self) if callable(route) else route
            if answer is None:
                self.close_connection = True
            else:
                self.answer(as_answer(answer))

    def answer(self, answer):
        body, status, headers = answer.content, answer.status, dict(answer.headers)
        if status == 200:
            headers["etag"] = f'"{hashlib.sha256(body).hexdigest()[:16]}"'
            if self.headers.get("if-none-match") == headers["etag"]:
                status, body = 304, b""
        self.server.statuses.append(status)
        self.send_response(status)
        for name, value in {"content-length": len(body), **headers}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


class Server(ThreadingHTTPServer):
    daemon_threads = True
    request_queue_size = 256

    def __init__(self, tls=None):
        super().__init__(("127.0.0.1", 0), Handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.server_port}"
        self.routes, self.seen, self.statuses = {}, [], []
        self.fallback = Answer(status=404)
        self.stopping = threading.Event()
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def serve(self, answers):
        self.routes.update({url.removeprefix(self.url): each for url, each in answers.items()})

    @property
    def paths(self):
        return [request.path for request in self.seen]

    def handle_error(self, request, client_address):
        pass

    def stop(self):
        self.stopping.set()
        self.shutdown()
        self.server_close()


def hang(handler):
    handler.server.stopping.wait()


def drip(start):
    """Sends `start`, and then a byte at a time for ever."""

    def route(handler):
        handler.wfile.write(start)
        while not handler.server.stopping.wait(0.02):
            handler.wfile.write(b"x")

    return route


def cut_body(handler):
    handler.wfile.write(b"HTTP/1.1 200 OK\r\ncontent-length: 5000\r\n\r\n{")


def gzipped(body):
    return Answer(body, headers=(("content-encoding", "gzip"),))


@cache
def bomb():
    """A gigabyte of zeros in a megabyte. A full flush makes the block repeatable."""
    packer = zlib.compressobj(9, wbits=31)
    first, block = (packer.compress(bytes(2**20)) + packer.flush(zlib.Z_FULL_FLUSH) for _ in "12")
    return gzipped(first + block * 1023)


def in_turn(*answers):
    """Gives each answer once, and then the last one for ever."""
    waiting = list(answers)
    return lambda _: waiting.pop(0) if len(waiting) > 1 else waiting[0]
