"""A trial: the real program in a folder of its own, under a cap on time and on memory, and the checks of its answers."""

import itertools
import json
import os
import subprocess
import tempfile
import threading
import time
import traceback
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from loopback import Site
from watch import Watch

KB = 1 << 10
MB = 1 << 20
GB = 1 << 30
#: How long a refusal may take, unless its check says otherwise.
QUICKLY = 3.0
#: Stretches every cap on time, for a slow or busy machine.
SLOWER = float(os.environ.get("LIMITS_SLOWER", "1"))
#: All else is withheld, so that no proxy, key or service of the user's is used.
INHERITED = ["PATH", "HOME", "WEBRAIN_CHROME"]


@dataclass
class Answer:
    """What a command printed, or a tool answered. Each check notes its fault and lets the trial go on."""

    trial: "Trial"
    ok: bool
    text: str
    seconds: float
    #: A command's stdout alone.
    out: str = ""
    images: tuple[str, ...] = ()

    def __str__(self) -> str:
        shown = self.text if len(self.text) < 500 else f"{self.text[:300]} … {self.text[-200:]}"
        return f"{'ok' if self.ok else 'error'} after {self.seconds:.1f} s: {shown!r}"

    @property
    def data(self) -> Any:
        return json.loads(self.out or self.text)

    def says(self, *words: str) -> "Answer":
        """Numbers match with or without their commas."""
        for word in words:
            found = word in self.text or word.replace(",", "") in self.text.replace(",", "")
            self.trial.check(found, f"{word[:80]!r} is not in: {self}")
        return self

    def lacks(self, *words: str) -> "Answer":
        for word in words:
            self.trial.check(word not in self.text, f"{word[:80]!r} is in: {self}")
        return self

    def works(self, *words: str) -> "Answer":
        return self.says(*words) if self.trial.check(self.ok, f"refused: {self}") else self

    def fails(self, *words: str) -> "Answer":
        return self.says(*words) if self.trial.check(not self.ok, f"not refused: {self}") else self

    def refused(self, *words: str, within: float = QUICKLY) -> "Answer":
        return self.fails(*words).took(0, within)

    def took(self, least: float, most: float) -> "Answer":
        """`least` is the product's own wait, so a slow machine stretches only what comes on top of it."""
        in_time = least <= self.seconds <= least + (most - least) * SLOWER
        self.trial.check(in_time, f"not in {least} to {most} s: {self}")
        return self


class Client:
    """An MCP client of `webrain mcp` on stdio."""

    def __init__(self, trial: "Trial", process: "subprocess.Popen[bytes]") -> None:
        assert process.stdin and process.stdout
        self.trial, self.input, self.output, self.ids = trial, process.stdin, process.stdout, itertools.count(1)
        self.ask(message(0, "initialize", HELLO))
        self.input.write(message(None, "notifications/initialized", {}) + b"\n")

    def ask(self, line: bytes) -> Answer:
        start = time.monotonic()
        try:
            self.input.write(line + b"\n")
            self.input.flush()
        except BrokenPipeError:
            pass
        for reply in map(json.loads, self.output):
            if isinstance(reply, list):
                return answer_of(self.trial, reply[-1], start)
            if "method" not in reply:
                return answer_of(self.trial, reply, start)
        return Answer(self.trial, False, "the server ended with no answer", time.monotonic() - start)

    def __call__(self, tool: str, /, **arguments: Any) -> Answer:
        return self.ask(message(next(self.ids), "tools/call", {"name": f"webrain_{tool}", "arguments": arguments}))


HELLO = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "limits", "version": "1"}}


def message(number: int | None, method: str, params: dict[str, Any]) -> bytes:
    numbered = {} if number is None else {"id": number}
    return json.dumps({"jsonrpc": "2.0", **numbered, "method": method, "params": params}).encode()


def answer_of(trial: "Trial", reply: dict[str, Any], start: float) -> Answer:
    seconds = time.monotonic() - start
    if "error" in reply:
        return Answer(trial, False, reply["error"]["message"], seconds)
    content = reply["result"].get("content", [])
    text = "\n".join(part["text"] for part in content if part["type"] == "text")
    images = tuple(part["data"] for part in content if part["type"] == "image")
    return Answer(trial, not reply["result"].get("isError"), text, seconds, images=images)


class Trial:
    """What a trial works with. Its folder is the program's working folder, and holds its home."""

    def __init__(self, folder: Path, watch: Watch, cleanup: ExitStack) -> None:
        self.folder, self.watch, self.cleanup = folder, watch, cleanup
        self.env = {name: os.environ[name] for name in INHERITED if name in os.environ}
        self.env |= {"WEBRAIN_HOME": str(folder / "home"), "WEBRAIN_NO_KEYRING": "1", "WEBRAIN_VISION_MODEL": "none"}
        self.faults: list[str] = []
        self.untried: list[str] = []
        self.checks = 0

    def check(self, holds: object, fault: str) -> bool:
        self.checks += 1
        if not holds:
            caller = next(frame for frame in reversed(traceback.extract_stack()) if frame.filename != __file__)
            self.faults.append(f"{Path(caller.filename).name}:{caller.lineno}: {fault}")
        return bool(holds)

    def equal(self, found: object, wanted: object) -> None:
        self.check(found == wanted, f"{found!r:.300} is not {wanted!r:.300}")

    def not_tried(self, what: str, why: str) -> None:
        self.untried.append(f"not tried: {what}, since {why}")

    def file(self, name: str, content: str | bytes, size: int | None = None) -> str:
        """Writes a file. With `size`, a hole makes it that long."""
        path = self.folder / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        if size is not None:
            os.truncate(path, size)
        return str(path)

    def new_site(self, host: str = "127.0.0.1") -> Site:
        return self.cleanup.enter_context(Site(host))

    @cached_property
    def site(self) -> Site:
        return self.new_site()

    def start(self, *words: object, stderr: int = subprocess.DEVNULL) -> "subprocess.Popen[bytes]":
        command = [str(word) for word in (self.watch.program, *words)]
        pipe = subprocess.PIPE
        process = subprocess.Popen(command, cwd=self.folder, env=self.env, stdin=pipe, stdout=pipe, stderr=stderr)
        self.watch.add(process)
        return process

    def run(self, *words: object, stdin: str = "") -> Answer:
        start = time.monotonic()
        process = self.start(*words, stderr=subprocess.PIPE)
        out, errors = (stream.decode(errors="replace") for stream in process.communicate(stdin.encode()))
        self.check_exit(process.returncode, errors)
        return Answer(self, process.returncode == 0, out + errors, time.monotonic() - start, out)

    def check_exit(self, code: int, errors: str) -> None:
        if code not in (0, 1, 2):
            self.check(False, f"the command crashed or was ended, with {code}: {errors[-200:]!r}")

    def mcp(self, *flags: object) -> Client:
        return Client(self, self.start("mcp", *flags))

    def page(self, html: str) -> Client:
        """A client whose browser shows `html`."""
        client = self.mcp()
        opened = client("navigate", url=self.site.add("/", html))
        if not opened.ok:
            raise RuntimeError(f"the page did not open: {opened}")
        return client

    def together(self, *parts: Callable[[], object]) -> None:
        """Runs parts that only wait side by side."""

        def guarded(part: Callable[[], object]) -> None:
            try:
                part()
            except Exception as error:  # noqa: BLE001
                self.faults.append(describe(error))

        threads = [threading.Thread(target=guarded, args=[part]) for part in parts]
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join()


def describe(error: Exception) -> str:
    frames = traceback.extract_tb(error.__traceback__)
    ours = [frame for frame in frames if Path(frame.filename).parent == Path(__file__).parent]
    last = next((frame for frame in reversed(ours) if frame.filename != __file__), ours[-1])
    return f"{Path(last.filename).name}:{last.lineno}: {error!r:.500}"


@dataclass
class Registered:
    row: str
    body: Callable[[Trial], None]
    seconds: float
    mb: int
    waits: bool

    @property
    def name(self) -> str:
        return f"{self.body.__module__}.{self.body.__name__} {self.row}".lower()


TRIALS: list[Registered] = []


def trial(
    row: str, seconds: float = 30, mb: int = 100, waits: bool = False
) -> Callable[[Callable[[Trial], None]], None]:
    """Registers a trial of the row with this first cell. One that `waits` uses little CPU, and runs beside others."""
    return lambda body: TRIALS.append(Registered(row, body, seconds, mb, waits))


@dataclass
class Outcome:
    verdict: str
    figures: str
    notes: list[str]

    def __str__(self) -> str:
        return "\n          ".join([f"{self.verdict:9} {self.figures}", *self.notes])


def attempt(index: int) -> Outcome:
    entry, start = TRIALS[index], time.monotonic()
    with ExitStack() as cleanup:
        folder = cleanup.enter_context(tempfile.TemporaryDirectory(prefix="limits-", ignore_cleanup_errors=True))
        watch = Watch(Path(os.environ["WEBRAIN"]).resolve(), entry.seconds * SLOWER, entry.mb)
        this = Trial(Path(folder), watch, cleanup)
        with watch:
            try:
                entry.body(this)
            except Exception as error:  # noqa: BLE001
                this.faults.append(describe(error))
    faults = [watch.breach, *this.faults[:1]] if watch.breach else this.faults
    if not this.checks and not this.untried and not faults:
        faults = ["the trial checks nothing"]
    verdict = "FAILED" if faults else "not tried" if not this.checks else "in part" if this.untried else "passed"
    figures = f"{time.monotonic() - start:5.1f} s of {entry.seconds:<4.0f}{watch.peak_mb:4} MB of {entry.mb:<5}"
    return Outcome(verdict, figures + entry.row, faults + this.untried)
