"""Sessions and engines."""

import http.client
import io
import json
import platform
import tarfile
import time
from collections.abc import Callable
from pathlib import Path
from urllib.parse import urlsplit

from harness import GB, HELLO, MB, Answer, Trial, answer_of, message, trial
from loopback import Route

#: How often webrain looks for idle sessions, in seconds.
SWEEP = 15


class Http:
    """An MCP client of `webrain mcp --http`, in an MCP session of its own."""

    def __init__(self, t: Trial, server: dict[str, object]) -> None:
        self.t, self.url = t, urlsplit(str(server["url"]))
        self.headers = {"Content-Type": "application/json", "Accept": "application/json, text/event-stream"}
        self.headers["Authorization"] = f"Bearer {t.env['WEBRAIN_TOKEN']}"
        self.ask(message(0, "initialize", HELLO)).works()
        self.ask(message(None, "notifications/initialized", {}))

    def ask(self, body: bytes) -> Answer:
        start, connection = time.monotonic(), http.client.HTTPConnection(self.url.netloc)
        connection.request("POST", self.url.path, body, self.headers)
        response = connection.getresponse()
        if session := response.getheader("Mcp-Session-Id"):
            self.headers["Mcp-Session-Id"] = session
        text = response.read().decode()
        connection.close()
        if response.status != 200:
            return Answer(self.t, response.status < 300, f"{response.status} {text}", time.monotonic() - start)
        last = [line for line in text.splitlines() if "jsonrpc" in line][-1]
        return answer_of(self.t, json.loads(last.removeprefix("data:")), start)

    def __call__(self, tool: str, /, **arguments: object) -> Answer:
        return self.ask(message(1, "tools/call", {"name": f"webrain_{tool}", "arguments": arguments}))


def serve(t: Trial, *flags: object) -> dict[str, object]:
    t.env["WEBRAIN_TOKEN"] = "a-token-for-this-trial-alone"
    output = t.start("mcp", "--http", 0, *flags).stdout
    assert output
    return dict(json.loads(output.readline())["mcpServers"]["webrain"])


@trial("Open sessions", seconds=60)
def open_sessions(t: Trial) -> None:
    client = t.mcp()
    for number in range(64):
        client("open_session", session_id=f"s{number}").works()
    client("open_session", session_id="more").refused("64 sessions")
    client("navigate", url=t.site.add("/", "<p>Hello"), session_id="s63").works("Hello")


@trial("Open sessions", seconds=150, waits=True)
def giving_way(t: Trial) -> None:
    server, url = serve(t, "--max-sessions", 1), t.site.add("/", "<p>Hello")
    first, second = Http(t, server), Http(t, server)
    first("navigate", url=url).works("Hello")
    time.sleep(110)
    second("navigate", url=url).refused("limit")
    time.sleep(11)
    second("navigate", url=url).works("Hello")


@trial("An idle session or background server", seconds=60, waits=True)
def idle(t: Trial) -> None:
    t.env["WEBRAIN_IDLE_SECONDS"] = "8"
    client, url = t.mcp(), t.site.add("/", "<p>Hello")

    def use(navigate: Callable[[], Answer], snapshot: Callable[[], Answer]) -> None:
        navigate().works("Hello")
        time.sleep(4)
        snapshot().works("Hello")

    t.together(
        lambda: use(lambda: client("navigate", url=url), lambda: client("snapshot")),
        lambda: use(lambda: t.run("navigate", url), lambda: t.run("snapshot")),
    )
    time.sleep(8 + SWEEP + 2)
    t.equal(t.watch.running(), 1)
    client("snapshot").fails("idle")
    t.not_tried("the default of 30 minutes", "that is too long; it is set to 8 s")


@trial("A session's name")
def name(t: Trial) -> None:
    client = t.mcp()
    for letter in "aé":
        client("open_session", session_id=letter * 64).works()
        client("open_session", session_id=letter * 65).refused("64")


@trial("A request over HTTP", mb=200)
def request(t: Trial) -> None:
    client = Http(t, serve(t))
    line = message(1, "tools/call", {"name": "webrain_bm25", "arguments": {"query": "rope", "items": ["rope", "@"]}})
    client.ask(line.replace(b"@", b" " * (16 * MB - len(line) + 1))).works("rope")
    client.ask(line.replace(b"@", b" " * (16 * MB - len(line) + 2))).refused("413", "16 MB")
    client("bm25", query="rope", items=["rope"]).works("rope")


@trial("MCP sessions over HTTP", seconds=60)
def mcp_sessions(t: Trial) -> None:
    server = serve(t)
    clients = [Http(t, server) for _ in range(3_000)]
    clients[-256]("bm25", query="rope", items=["rope"]).works("rope")
    clients[-257]("bm25", query="rope", items=["rope"]).refused("404")


@trial("An idle MCP session over HTTP", seconds=340, waits=True)
def idle_mcp_session(t: Trial) -> None:
    """The client only posts, so it answers no ping, and it outwaits rmcp's default of 300 s."""
    server, url = serve(t), t.site.add("/", "<p>Hello")
    client = Http(t, server)
    client("open_session", session_id="kept").works()
    client("navigate", url=url).works("Hello")
    client("navigate", url=url, session_id="kept").works("Hello")
    time.sleep(310)
    client("snapshot").works("Hello")
    Http(t, server)("snapshot", session_id="kept").works("Hello")
    t.not_tried("all 12 hours", "no setting shortens them; 310 s are waited")


@trial("An engine's start", seconds=50, waits=True)
def start(t: Trial) -> None:
    silent = Path(t.file("silent", "#!/bin/sh\nexec sleep 100\n"))
    silent.chmod(0o755)
    t.env |= {"WEBRAIN_CHROME": str(silent), "WEBRAIN_LIGHTPANDA": str(silent)}
    url = t.site.add("/", "<p>Hello")
    t.together(
        lambda: t.run("fetch", url, "--render", "always").fails("did not start", "30 s").took(30, 36),
        lambda: t.run("lightpanda").fails("did not start", "30 s").took(30, 36),
    )


@trial("An engine's download", seconds=60)
def download(t: Trial) -> None:
    def install(version: str, archive: Route | bytes) -> Answer:
        name = f"obscura-{platform.machine()}-linux.tar.gz"
        assets = [{"name": name, "browser_download_url": t.site.add(f"/{name}", archive, "application/gzip")}]
        releases = t.site.add("/releases", json.dumps({"tag_name": version, "assets": assets}), "application/json")
        return t.run("install", "--engine", "obscura", "--from", releases)

    def packed(files: int, declared: int = 0) -> bytes:
        content = io.BytesIO()
        with tarfile.open(fileobj=content, mode="w:gz", compresslevel=1) as archive:
            for number in range(files):
                entry = tarfile.TarInfo(f"file{number}" if number else "obscura")
                entry.mode, entry.size = 0o755, declared
                archive.addfile(entry)
        return content.getvalue()

    install("1", packed(20_000)).works("installed")
    install("2", packed(20_001)).refused("20,000 files", within=10)
    install("3", packed(1, declared=4 * GB + 1)).refused("4 GB")
    declared = install(
        "4", lambda request: request.stream([b"x"] * 9, "application/gzip", every=1, Content_Length=GB + 1)
    )
    declared.refused("1 GB").lacks("save it with download")
    long_list = t.site.add("/long", "{}".ljust(16 * MB + 1), "application/json")
    t.run("install", "--engine", "obscura", "--from", long_list).refused("16 MB")
    t.not_tried(
        "an engine of all 1 GB or 4 GB", "that fills the disk for too long; larger ones are declared and refused"
    )


@trial("`config.toml`")
def config(t: Trial) -> None:
    (t.folder / "home").mkdir()
    t.file("home/config.toml", "version = 1 #".ljust(MB))
    t.run("bm25", "rope", "rope").works("rope")
    for size in [MB + 1, GB]:
        t.file("home/config.toml", "version = 1", size=size)
        t.run("bm25", "rope", "rope").refused("1 MB")
