"""A web site on loopback, whose routes a trial sets."""

import threading
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, Self

HTML = "text/html; charset=utf-8"


class Request(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: "Site"
    body = b""

    def do_GET(self) -> None:
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.asked.append((self.path, time.monotonic()))
        routes, path = self.server.routes, self.path.split("?")[0]
        route = routes.get(path) or routes.get(f"/{path.split('/')[1]}/*")
        if route:
            route(self)
        else:
            self.send("not found", status=404)

    do_POST = do_GET

    @property
    def number(self) -> int:
        """The number that the address ends in."""
        return int(self.path.replace("=", "/").rsplit("/", 1)[1])

    def head(self, status: int, kind: str, headers: dict[str, object]) -> None:
        self.send_response(status)
        for name, value in {"Content-Type": kind, **headers}.items():
            self.send_header(name.replace("_", "-"), str(value))
        self.end_headers()

    def send(self, body: str | bytes, kind: str = HTML, status: int = 200, **headers: object) -> None:
        content = body.encode() if isinstance(body, str) else body
        self.head(status, kind, {"Content-Length": len(content), **headers})
        self.wfile.write(content)

    def redirect(self, to: str) -> None:
        self.send("", status=302, Location=to)

    def stream(self, pieces: Iterable[bytes], kind: str = HTML, every: float = 0, **headers: object) -> None:
        """A body that ends when the connection does."""
        self.close_connection = True
        self.head(200, kind, {"Connection": "close", **headers})
        for piece in pieces:
            self.wfile.write(piece)
            if self.server.closing.wait(every):
                return

    def stall(self, seconds: float | None = None) -> None:
        """Says nothing for that long, or until the trial is over."""
        self.server.closing.wait(seconds)

    def handle(self) -> None:
        # Hanging up in mid-answer is what a limit makes webrain do.
        with suppress(ConnectionError):
            super().handle()

    def log_message(self, format: str, *args: Any) -> None:
        pass


Route = Callable[[Request], object]


class Site(ThreadingHTTPServer):
    request_queue_size = 1024

    def __init__(self, host: str) -> None:
        super().__init__((host, 0), Request, bind_and_activate=False)
        # The usual way to bind looks the host's name up.
        self.socket.bind((host, 0))
        self.server_activate()
        self.url = f"http://{host}:{self.socket.getsockname()[1]}"
        self.routes: dict[str, Route] = {}
        #: Each request's path and time.
        self.asked: list[tuple[str, float]] = []
        self.closing = threading.Event()

    def __enter__(self) -> Self:
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self.closing.set()
        self.shutdown()
        self.server_close()

    def add(self, path: str, route: Route | str | bytes, kind: str = HTML) -> str:
        """Gives the address. `/name/*` takes all that is under `/name/`, and gives the address up to the star."""
        self.routes[path] = route if callable(route) else lambda request: request.send(route, kind)
        return self.url + path.removesuffix("*")

    def times(self, start: str) -> list[float]:
        """When the paths that begin so were asked for."""
        return [at for path, at in self.asked if path.startswith(start)]

    def hops(self, end: Route) -> str:
        """An address that, with a number after it, redirects that many times and then answers with `end`."""
        return self.add(
            "/hop/*", lambda request: request.redirect(f"/hop/{request.number - 1}") if request.number else end(request)
        )


def slow(seconds: float | None, body: str = "<p>At last</p>") -> Route:
    def route(request: Request) -> None:
        request.stall(seconds)
        request.send(body)

    return route
