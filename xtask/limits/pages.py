"""Pages and actions."""

import struct
from pathlib import Path

from harness import MB, Client, Trial, trial
from loopback import Request, slow
from reading import LINE


def png_size(png: bytes) -> tuple[int, int]:
    width, height = struct.unpack(">II", png[16:24])
    return width, height


@trial("Waiting for a target to become usable", waits=True)
def usable(t: Trial) -> None:
    client = t.page("<button id=pay disabled onclick=\"this.after('Paid')\">Pay</button>")
    client("click", target="#pay").fails("disabled").took(1.9, 4)
    client("eval", js="void setTimeout(() => pay.disabled = false, 1800)").works()
    client("click", target="#pay").works("Paid")


@trial("Waiting for an action's work", seconds=45, waits=True)
def work(t: Trial) -> None:
    def arriving(request: Request) -> None:
        request.stream(
            [b"<!doctype html><title>Slow</title>".ljust(2000), *[b" "] * request.number, LINE.encode()], every=1
        )

    t.site.add("/2", slow(2, "Soon"))
    t.site.add("/never", slow(None))
    load = "<button onclick=\"fetch('/{0}').then(r => r.text()).then(text => this.after(text))\">Load {0}</button>"
    client = t.page(load.format(2) + load.format("never"))
    client("click", target="Load 2").works("Soon")
    client("click", target="Load never").works("still busy").took(3, 5)
    document = t.site.add("/arriving/*", arriving)
    client("navigate", url=f"{document}6").works("The tide")
    client("navigate", url=f"{document}60").says("still").took(10, 13)


@trial("Waiting for a server to answer a navigation", seconds=50, waits=True)
def navigation(t: Trial) -> None:
    client = t.page("<p>Hello")
    t.together(
        lambda: t.mcp()("navigate", url=t.site.add("/late", slow(20))).works("At last"),
        lambda: client("navigate", url=t.site.add("/never", slow(None))).fails("25 s").took(25, 28),
    )


@trial("A page that does not answer", seconds=50, waits=True)
def frozen(t: Trial) -> None:
    client = t.page('<button onclick="for (;;);">Freeze</button>')
    client("click", target="Freeze").fails("20 s").took(20, 28)
    client("snapshot").works("Freeze")


@trial("`wait` and `eval`", seconds=60, waits=True)
def waits(t: Trial) -> None:
    url = t.site.add("/", "<p>Hello")

    def command() -> None:
        t.run("navigate", url).works()
        t.run("eval", "new Promise(done => setTimeout(done, 35000, 'Done'))").works("Done")

    t.together(
        lambda: t.page("<p>Hello")("wait", text="Never", timeout_ms=100_000).fails("waited 2").took(25, 29),
        lambda: t.page("<p>Hello")("eval", js="new Promise(() => {})").fails("did not finish").took(25, 29),
        command,
    )
    t.not_tried("a command's eval for all 10 minutes", "that is too long; one of 35 s works")


@trial("Elements read in one document", seconds=90, mb=300)
def elements(t: Trial) -> None:
    def show(script: str) -> Client:
        client(
            "navigate", url=t.site.add("/made", f"<body><p>First words</p><script>{script}</script><p>Last words")
        ).works()
        return client

    client = t.page("<p>Hello")
    many = "document.body.insertAdjacentHTML('beforeend', `<p>${{'<i></i>'.repeat(1000)}}</p>`.repeat({}))"
    show(many.format(199))("snapshot").works("Last words").lacks("larger than")
    show(many.format(201))("snapshot").works("First words", "larger than")
    deep = "let e = document.body; for (let n = 0; n < {}; n++) e = e.appendChild(document.createElement('div')); e.append('Leaf')"
    show(deep.format(595))("snapshot").works("Leaf", "Last words")
    # What comes after the deep part is not past any limit.
    show(deep.format(700))("snapshot").works("First words", "Last words", "than can be read").lacks("Leaf")
    listen = """for (let n = 1; n <= {}; n++) {{
        const e = document.body.appendChild(document.createElement('div'));
        e.append(`Item ${{n}}.`); e.addEventListener('click', () => document.title = `Hit ${{n}}`) }}"""
    show(listen.format(5_000))("find", query="Item 5000.").works('clickable "Item 5000."')
    show(listen.format(20_000))("click", target="Item 20000.").works()
    client("page_info").works("Hit 20000")


@trial("Frames read", seconds=60)
def frames(t: Trial) -> None:
    def nest(request: Request) -> None:
        request.send(
            f'<iframe src="/nest/{request.number - 1}" width=100% height=600></iframe>' if request.number else "Leaf"
        )

    def side_by_side(count: int) -> str:
        return t.site.add("/wide", "".join(f'<iframe srcdoc="Frame {n + 1}."></iframe>' for n in range(count)))

    client, nested = t.mcp(), t.site.add("/nest/*", nest)
    client("navigate", url=side_by_side(50)).works("Frame 50.").lacks("not read")
    client("navigate", url=side_by_side(51)).works("Frame 50.", "too many frames").lacks("Frame 51.")
    client("navigate", url=f"{nested}8").works("Leaf")
    client("navigate", url=f"{nested}9").works("too many frames").lacks("Leaf")
    other = t.new_site("127.0.0.2")
    other.add("/never", slow(None))
    stuck = "<p>Inside<script>onmessage = () => { const r = new XMLHttpRequest; r.open('GET', '/never', false); r.send() }</script>"
    client("navigate", url=t.site.add("/", f'<p>Outside</p><iframe src="{other.add("/", stuck)}"></iframe>')).works(
        "Inside"
    )
    client("eval", js="frames[0].postMessage(1, '*')").works()
    client("snapshot").works("Outside", "not").lacks("Inside").took(3, 5)


@trial("A control's name and value in a view")
def names(t: Trial) -> None:
    def control(name: int, value: int) -> str:
        return f'<input aria-label="{"n" * (name - 1)}N" value="{"v" * (value - 1)}V">'

    client = t.page(control(120, 2_000))
    client("snapshot", target="input").works("n" * 119 + "N", "v" * 1_999 + "V")
    client("navigate", url=t.site.add("/past", control(MB, MB))).works("n…", "v…").lacks("n" * 121, "v" * 2_001)


@trial("A target; a `find` query")
def targets(t: Trial) -> None:
    for letter in "aé":
        client = t.page(f"<button>Pay</button><p>{letter * 1_000}")
        client("hover", target="button,." + letter * 3_992).works("Pay")
        client("hover", target="button,." + letter * 3_993).refused("4,000")
        client("find", query=letter * 1_000).works(letter * 50)
        client("find", query=letter * 1_001).refused("1,000")


@trial("A text to type; a script", seconds=60)
def texts(t: Trial) -> None:
    client = t.page("<textarea id=box></textarea><div id=rich contenteditable>Draft</div>")
    client("eval", js="6 * 7".ljust(MB)).works("42")
    client("eval", js="6 * 7".ljust(MB + 1)).refused(str(MB))
    client("type", target="#box", text="x" * (MB + 1)).refused(str(MB))
    client("type", target="#box", text=("word " * 12 + "end\n") * (MB // 64)).works().took(0, 15)
    client("eval", js="box.value.length").works(str(MB))
    client("type", target="#rich", text="\n".join(["line"] * 501)).refused("500 lines")
    client("type", target="#rich", text="\n".join(["line"] * 500)).works().took(0, 10)


@trial("`press --repeat`; `click --count`; `scan --max-scrolls`", seconds=90)
def counts(t: Trial) -> None:
    client = t.page(
        "<button>Go</button><script>keys = clicks = 0; onkeydown = () => keys++; onclick = () => clicks++</script>"
    )
    client("press", key="a", repeat=500).works()
    client("press", key="a", repeat=501).refused("500")
    client("click", target="Go", count=3).works()
    client("click", target="Go", count=4).refused("at most 3")
    client("eval", js="[keys, clicks]").works("[500,3]")
    client("scan", max_scrolls=1_001).refused("1,000")
    client("navigate", url=t.site.add("/feed", "".join(f"<p style='height: 90vh'>Row {n}." for n in range(10)))).works()
    client("scan", max_scrolls=1_000).works("Row 9.")
    t.not_tried("scrolling all 1,000 screens", "that takes minutes")


@trial("Tabs in a session", seconds=120, mb=150)
def tabs(t: Trial) -> None:
    client = t.page("<p>Hello")
    for _ in range(99):
        client("tab", action="new").works()
    client("tab", action="new").refused("100 tabs")
    client("eval", js="void open()").works()
    client("tab", action="list").works("t100").lacks("t101")


@trial("Console messages and requests kept for a page", seconds=60)
def logs(t: Trial) -> None:
    client = t.page("<p>Hello")
    t.site.add("/ping/*", "Pong")
    client("eval", js="for (let n = 1; n <= 5000; n++) console.log(`m${n}.`.padEnd(10000, 'x'))").works()
    client("console", output="console.txt").works()
    client("console", filter="m4501.").works("m4501.", "4,500 earlier", "x" * 1_900).lacks("x" * 2_000)
    client("console", filter="m4500.").works().lacks("m4500.x")
    client(
        "eval", js="for (let n = 1; n <= 600; n++) await (await fetch(`/ping/${n}.`.padEnd(3000, 'x'))).text()"
    ).works()
    client("network", filter="/ping/600.").works("/ping/600.x", "earlier").lacks("x" * 2_000)
    client("network", filter="/ping/103.").works("/ping/103.x")
    client("network", filter="/ping/100.").works().lacks("/ping/100.x")


@trial("Steps kept by `history`", seconds=90)
def history(t: Trial) -> None:
    client = t.page("<p>Hello")
    for number in range(1_999):
        client("eval", js=str(number))
    client("history").works("navigate").lacks("no longer kept")
    client("eval", js="1999").works()
    client("history").works("1 earlier steps").lacks("navigate")
    for _ in range(3):
        client("eval", js=f"'{'x' * 900_000}'.length").works()
    client("history").works("2,002 earlier steps")


@trial("A screenshot", seconds=90, mb=600)
def screenshot(t: Trial) -> None:
    client = t.page("<body style='margin: 0'><div id=box style='background: teal'>Hello</div>")
    for size, wanted in [
        ((1_000, 32_000), (1_000, 32_000)),
        ((1_000, 10**6), (1_000, 32_000)),
        ((8_000, 20_000), (8_000, 8_000)),
    ]:
        client("eval", js=f"box.style.width = '{size[0]}px'; box.style.height = '{size[1]}px'").works()
        answer = client("screenshot", target="#box", output="shot.png", overwrite=True).works()
        t.equal(png_size(Path(t.folder, "shot.png").read_bytes()), wanted)
        t.equal("too much to capture" in answer.text, size != wanted)
        t.equal("top 3000 px" in answer.text, size[0] == 1_000)
        t.check(len(answer.images[0]) <= 700_000, "the reply's image is over 700 KB")
    client("eval", js="box.style.width = '40000px'; box.style.height = '100px'").works()
    client("screenshot", target="#box").works("32000 by 100", "too much to capture")


@trial("An image in a reply", mb=200)
def reply_image(t: Trial) -> None:
    noise = """<canvas id=c width=2000 height=2000></canvas><script>const d = new ImageData(2000, 2000);
        d.data.forEach((_, at) => d.data[at] = Math.random() * 256); c.getContext('2d').putImageData(d, 0, 0)</script>"""
    client = t.page(noise)

    def shown() -> tuple[int, int]:
        """The image's longer side, as the browser reads it, and its size in the reply."""
        image = client("screenshot", target="#c").works("saved").images[0]
        script = f"const i = new Image; i.src = 'data:image/*;base64,{image}'; await i.decode(); return i.width"
        return int(client("eval", js=script).works().text), len(image)

    side, size = shown()
    t.check(side <= 1568 and size <= 700_000, f"the image has {side} px and {size} bytes")
    client("eval", js="c.width = 2000").works()
    t.equal(shown()[0], 1568)


@trial("An emulated window", mb=200)
def window(t: Trial) -> None:
    client = t.page("<p>Hello")
    for width, height in [(100, 8_000), (8_000, 100)]:
        client("emulate", width=width, height=height).works()
        client("eval", js="[innerWidth, innerHeight]").works(f"[{width},{height}]")
    client("emulate", width=99).refused("100")
    client("emulate", height=8_001).refused("8,000")


@trial("A value from `eval`", seconds=60, mb=400)
def value(t: Trial) -> None:
    client = t.page("<p>Hello")
    client("eval", js=f"'x'.repeat({32 * MB - 2})").works("offset")
    for size in [32 * MB + 1, 300 * MB]:
        client("eval", js=f"'x'.repeat({size})").refused("32 MB", within=6)


@trial("One message from the browser; one to it", seconds=60, mb=600)
def browser_message(t: Trial) -> None:
    client = t.page("<p>Hello")
    client("eval", js=f"console.log('x'.repeat({100 * MB}))").works()
    client("console").works("a message of 100 MB")
    t.not_tried("512 MB", "Chrome takes a minute to send that; one of 100 MB is read")
    t.not_tried("100 MB to the browser", "the limits on scripts, texts and files come first")
