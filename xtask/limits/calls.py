"""Calls and replies."""

from harness import MB, Trial, message, trial
from loopback import slow
from reading import prose, table


@trial("A reply over MCP")
def reply(t: Trial) -> None:
    rows = "".join(f"<tr><td>Part {n}<td><button>Edit {n}</button>" for n in range(3_000))
    client = t.page(prose(100_000) + table(rows))
    url = t.site.url
    for tool, arguments, usual in [("snapshot", {}, 6_000), ("fetch", {"url": url}, 20_000), ("table", {}, 20_000)]:
        for asked, most in [({}, usual), ({"max_chars": 10**9}, 40_000)]:
            answer = client(tool, **arguments, **asked).works("left out" if tool == "snapshot" else "offset")
            t.check(most / 3 < len(answer.text) <= most, f"{tool} {asked} gave {len(answer.text)} characters")
    wide = t.site.add("/wide", f"<title>{'t' * MB}</title>" + table(f"<tr><td>{'x' * MB}<td>y"))
    for tool in ["navigate", "fetch", "table"]:
        size = len(client(tool, url=wide).works().text)
        t.check(size <= 20_000, f"{tool} gave {size} characters of one long title and cell")


@trial("An error's text")
def error_text(t: Trial) -> None:
    client, long = t.page("<p>Hello"), "x" * 100_000
    for answer in [
        client("eval", js="throw new Error('x'.repeat(1e6))"),
        client("fetch", url=f"{t.site.url}/{long[:50_000]}"),
        client("snapshot", format=long),
        client("guide", **{long: 1}),
        client(long),
    ]:
        answer.refused("xxx")
        t.check(len(answer.text) <= 6_000, f"an error has {len(answer.text)} characters: {answer}")


@trial("A reply's heading, and each of its notes")
def heading(t: Trial) -> None:
    client, url = t.mcp(), t.site.add("/", prose(4_000)) + "?"
    client("fetch", url=url.ljust(1_900, "x")).works(url.ljust(1_900, "x"))
    answer = client("fetch", url=url.ljust(50_000, "x"), query="y" * 50_000).works("left out")
    t.check(max(map(len, answer.text.splitlines())) <= 2_000, f"a line is too long in: {answer}")


@trial("One MCP message on stdio", mb=200)
def message_size(t: Trial) -> None:
    def call(size: int) -> bytes:
        line = message(
            99, "tools/call", {"name": "webrain_bm25", "arguments": {"query": "rope", "items": ["rope", "@"]}}
        )
        return line.replace(b"@", b" " * (size - len(line) + 1))

    client = t.mcp()
    client.ask(call(16 * MB - 1)).works("rope")
    client.ask(call(16 * MB + 1)).refused("16 MB")
    client.ask(call(300 * MB)).refused("16 MB")
    ping = message(7, "ping", {"_meta": {"deep": "@"}})
    client.ask(ping.replace(b'"@"', b"[" * 124 + b"]" * 124)).works()
    client.ask(ping.replace(b'"@"', b"[" * 100_000 + b"]" * 100_000)).refused("128 deep")
    notice = message(None, "notifications/initialized", {}) + b","
    client.ask(b"[" + notice * 100 + ping + b"]").refused("100 messages")
    client.ask(b"[" + notice * 99 + ping + b"]").works()


@trial("Steps in one `run`", seconds=60, mb=300)
def steps(t: Trial) -> None:
    step = "bm25 rope rope\n"
    t.run("run", t.file("at.steps", step * 9_999 + "bm25 sail sail")).works("sail")
    t.run("run", t.file("past.steps", step * 10_001)).refused("10,000 steps")
    t.run("run", t.file("full.steps", step.rjust(4 * MB, "\n"))).works("rope")
    t.run("run", t.file("over.steps", step.rjust(4 * MB + 1, "\n"))).refused("4 MB")
    client = t.mcp()
    client("run", steps=[step] * 500_000).refused("10,000 steps")
    client("run", steps=["run " * 5_000 + "guide"]).refused()


@trial("Repeats of a step (`--max`)", seconds=60)
def repeats(t: Trial) -> None:
    client, url = t.mcp(), t.site.add("/count", "Counted")
    client("run", steps=[f"fetch-http {url} --max 1000"]).works()
    client("run", steps=[f"fetch-http {url} --max 1001"]).refused("1,000")
    t.equal(len(t.site.times("/count")), 1_000)


@trial("Images in the answer of `run`")
def images(t: Trial) -> None:
    client = t.page("<p>Hello")
    t.equal(len(client("run", steps=["screenshot"] * 4).works().lacks("left out").images), 4)
    t.equal(len(client("run", steps=["screenshot"] * 6).works("2 earlier images").images), 4)


@trial("A call over MCP", seconds=70, waits=True)
def call_time(t: Trial) -> None:
    client = t.mcp()
    url = t.site.add("/", slow(100))
    job = client("validate_urls", urls=[url], timeout_ms=200_000).works("running").took(32, 35).data["id"]
    client("job", action="status", id=job, wait_ms=10**9).works("running").took(30, 33)
