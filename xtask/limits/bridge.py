"""The bridge, against standin.py."""

import itertools
import json
import sys
import uuid
from pathlib import Path

from documents import BYTES
from harness import GB, MB, Answer, Trial, trial

DAY_MS = 86_400_000


def config(t: Trial, kind: str, value: object, timeout_ms: int = 5_000, size: int = 0) -> str:
    t.env["STUDIO_PASSWORD"] = "pebble-lantern"
    server = {"command": sys.executable, "args": [str(Path(__file__).with_name("standin.py")), kind, str(value)]}
    studio = {
        "loginUrl": f"{t.site.url}/login",
        "generateUrl": f"{t.site.url}/new",
        "selectors": dict.fromkeys(["loginUser", "loginPassword", "loginSubmit", "promptInput", "generateSubmit"], "a"),
        "artifact": {"expression": "artifact", "timeoutMs": timeout_ms},
    }
    credentials = {"username": "ann", "password": "env://STUDIO_PASSWORD"}
    whole = json.dumps({"browser": {"weles": server}, "credentials": credentials, "studio": studio})
    return t.file(f"{uuid.uuid4()}.json", whole.ljust(size))


def check(t: Trial, kind: str, value: object, size: int = 0) -> Answer:
    return t.run("bridge", "check", config(t, kind, value, size=size))


def studio(t: Trial, artifact: str, timeout_ms: int = 5_000) -> Answer:
    return t.run("studio", config(t, "artifact", artifact, timeout_ms), "a boat")


@trial("A config")
def config_size(t: Trial) -> None:
    check(t, "pages", 1, size=MB).works("tool1")
    check(t, "pages", 1, size=MB + 1).refused("1 MB")


@trial("One line from a server", mb=200)
def line(t: Trial) -> None:
    check(t, "line", 64 * MB - 1).works("tool1")
    check(t, "line", 64 * MB + 1).refused("64 MB")
    check(t, "line", 300 * MB).refused("64 MB", within=6)


@trial("A server's words in an error")
def words(t: Trial) -> None:
    check(t, "error", 4_000).refused("x" * 4_000).lacks("more")
    check(t, "error", MB).refused("x" * 4_000, "more").lacks("x" * 4_001)


@trial("A server's list of tools")
def tool_pages(t: Trial) -> None:
    check(t, "pages", 100).works("tool100")
    check(t, "pages", 10**9).refused("100 pages")


@trial("A server's answer", seconds=140, waits=True)
def answer_time(t: Trial) -> None:
    check(t, "silent", "-").fails("120 s").took(120, 126)


@trial("`timeoutMs`")
def timeout(t: Trial) -> None:
    url = t.site.add("/boat.bin", b"boat", BYTES)
    studio(t, url, DAY_MS).works("boat.bin")
    studio(t, url, DAY_MS + 1).refused("a day")
    studio(t, "not yet", 500).fails("500 ms").took(0.5, 3)


@trial("An artifact", mb=60)
def artifact(t: Trial) -> None:
    large = t.site.add("/large", lambda request: request.stream(itertools.repeat(bytes(MB), 300), BYTES))
    t.equal(Path(studio(t, large).works().data["outPath"]).stat().st_size, 300 * MB)
    declared = t.site.add("/declared/*", lambda request: request.stream([b"x"], BYTES, Content_Length=request.number))
    studio(t, f"{declared}{256 * GB}").fails().lacks("256 GB")
    studio(t, f"{declared}{256 * GB + 1}").refused("256 GB")
    hop = t.site.hops(lambda request: request.send(b"boat", BYTES))
    studio(t, f"{hop}20").works("outPath")
    studio(t, f"{hop}21").refused("20")
    t.not_tried("an artifact of all 256 GB", "that fills the disk; its size is only declared")


@trial("An artifact", seconds=45, waits=True)
def artifact_silence(t: Trial) -> None:
    def pausing(seconds: int) -> str:
        return t.site.add(
            f"/{seconds}", lambda request: request.stream([b"", b"y"], BYTES, every=seconds, Content_Length=1)
        )

    t.together(
        lambda: studio(t, pausing(27)).works("outPath"),
        lambda: studio(t, pausing(33)).fails("30 s").took(30, 32.9),
    )
