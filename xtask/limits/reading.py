"""Reading and extraction."""

import gzip
import itertools
import json
from typing import Any

from harness import KB, MB, Answer, Trial, trial
from loopback import HTML, Request

LINE = "<p>" + "The tide came in over the flats, and the boats lifted one by one. " * 15 + "</p>\n"
END = "<p>The very last words.</p>"


def prose(size: int) -> str:
    """A page of exactly `size` bytes that ends in `END`."""
    return (LINE * ((size - len(END)) // len(LINE))).ljust(size - len(END)) + END


def table(rows: str) -> str:
    return f"<table><tr><th>Name<th>Value</tr>{rows}</table>"


@trial("A body over HTTP", mb=350)
def body(t: Trial) -> None:
    def packed(size: int, times: int) -> str:
        content = gzip.compress(prose(size).encode(), 1) * times
        return t.site.add(f"/{size}", lambda request: request.send(content, Content_Encoding="gzip"))

    t.run("fetch", packed(32 * MB, 1)).works("The very last words")
    t.run("fetch", packed(32 * MB + 1, 1)).refused("32 MB")
    endless = t.site.add("/endless", lambda request: request.stream(itertools.repeat(LINE.encode() * 64)))
    for tool in ["fetch", "fetch-http", "table"]:
        t.run(tool, endless).refused("32 MB")
    hop = t.site.hops(lambda request: request.send(prose(4 * KB)))
    t.run("fetch", f"{hop}20").works("The very last words")
    t.run("fetch", f"{hop}21").refused("20")


@trial("A body over HTTP", seconds=45, waits=True)
def body_time(t: Trial) -> None:
    drip = t.site.add("/drip/*", lambda request: request.stream([LINE.encode()] * request.number, every=1))
    t.together(
        lambda: t.run("fetch", f"{drip}26").works("The tide"),
        lambda: t.run("fetch", f"{drip}60").fails("30 s").took(30, 33),
    )


@trial("A response's headers")
def headers(t: Trial) -> None:
    def route(request: Request) -> None:
        # The site adds four of its own.
        request.send(prose(4 * KB), HTML, 200, **{f"X-{n}": n for n in range(request.number - 4)})

    url = t.site.add("/headers/*", route)
    t.run("fetch", f"{url}1000").works("The very last words")
    t.run("fetch", f"{url}1001").refused("headers")
    t.not_tried("HTTP/2", "Python's library has no server for it")


@trial("A local file, or a rendered page's HTML", seconds=60, mb=900)
def local_file(t: Trial) -> None:
    t.run("fetch", t.file("at.html", prose(128 * MB))).works("The very last words")
    t.run("fetch", t.file("past.html", LINE, size=128 * MB + 1)).refused("128 MB")
    t.run("fetch", t.file("huge.html", LINE, size=20 << 30)).refused("128 MB")


@trial("A local file, or a rendered page's HTML", seconds=90, mb=900)
def rendered_page(t: Trial) -> None:
    # Hidden, the bulk costs the browser no layout.
    grow = "<div hidden id=bulk></div><script>bulk.append('x'.repeat({}))</script>"
    at, past = (t.site.add(f"/{mb}", prose(4 * KB) + grow.format(mb * MB)) for mb in [127, 129])
    t.run("fetch", at, "--render", "always").works("The very last words")
    t.run("fetch", past, "--render", "always").refused("128 MB", within=20)


@trial("Elements and texts in a page", seconds=60, mb=900)
def nodes(t: Trial) -> None:
    t.run("fetch", t.file("at.html", "<p>word</p>" * 1_999_000 + END), "--whole").works("The very last words")
    t.run("fetch", t.file("past.html", "<p>word</p>" * 2_001_000)).refused("4,000,000", within=6)
    # The parser opens each unclosed element again in every paragraph.
    reopened = "<p>" + "".join(f"<b id={n}>" for n in range(100)) + "<p>x" * 100_000
    t.run("fetch", t.file("reopened.html", reopened)).refused("more than it has bytes")


@trial("Nesting", mb=200)
def nesting(t: Trial) -> None:
    for opening in ["<div>", "<ul><li>", "<blockquote>", "<table><tr><td>", "<span><b>"]:
        page = t.file("deep.html", "".join(f"{opening}word{n} " for n in range(20_000)))
        answer = t.run("fetch", page, "--whole", "--format", "text").works().took(0, 3)
        t.equal(answer.text.count("word"), 20_000)
    kept = t.file("kept.html", "".join(f"<{tag}>" for tag in ["div", "section"] * 125) + "<p>Leaf</p>")
    t.run("extract-regex", kept, "--patterns", "leaf=Leaf").works("Leaf")
    fields = json.dumps([{"name": "depth", "type": "xpath", "selector": "count(ancestor::*)"}])
    t.run("extract-json", kept, "--base-selector", "p", "--fields", fields).works("252")


@trial("Time to parse", seconds=40)
def parse_time(t: Trial) -> None:
    def page(attributes: int) -> str:
        return t.file("tag.html", "<p " + " ".join(f"a{n}" for n in range(attributes)) + ">Hello</p>" + prose(4 * KB))

    siblings = t.file("siblings.html", '<img src="a.png"><video src="a.mp4"></video>' * 100_000 + prose(4 * KB))
    t.run("fetch", siblings).works("The very last words").took(0, 2)
    t.run("fetch", page(5_000)).works("The very last words")
    t.run("fetch", page(400_000)).fails("too long to parse").took(13, 20)


@trial("A table's grid", mb=200)
def grid(t: Trial) -> None:
    def page(span: int) -> str:
        head = "".join(f"<th>h{n}" for n in range(span))
        rows = "".join(f"<tr><td>r{n}<td colspan={span - 1}>v{n}" for n in range(2_000))
        return t.file("grid.html", f"<table><tr>{head}{rows}</table>")

    t.equal(t.run("table", page(100), "--json").works().data["tables"][0][-1]["h99"], "v1999")
    t.run("table", page(1000)).refused("50 places")


@trial("The tables or records of one page", seconds=60, mb=1100)
def yield_of_a_page(t: Trial) -> None:
    page = t.file("items.html", f"<div class=item>{'word ' * 2_000}</div>" * 200)
    for count in [125, 140]:
        fields = json.dumps([{"name": f"f{n}"} for n in range(count)])
        answer = t.run(
            "extract-json", page, "--base-selector", ".item", "--fields", fields, "--output", f"{count}.jsonl"
        )
        if count == 125:
            answer.works()
            t.check((t.folder / "125.jsonl").stat().st_size > 235 * MB, "records are missing")
        else:
            answer.refused("256 MB", within=6)
    for count in [240, 270]:
        rows = f"<tr><td rowspan={count}>{'word ' * (MB // 5)}<td>0" + "<tr><td>1" * (count - 1)
        answer = t.run("table", t.file("table.html", table(rows)), "--output", f"{count}.csv")
        if count == 240:
            answer.works()
            t.check((t.folder / "240.csv").stat().st_size > 235 * MB, "rows are missing")
        else:
            answer.refused("256 MB")


@trial("`pages`", seconds=60, mb=600)
def pages(t: Trial) -> None:
    def pager(path: str, rows: int) -> str:
        def route(request: Request) -> None:
            cells = "".join(f"<tr><td>p{request.number}<td>{n}" for n in range(rows))
            request.send(table(cells) + f'<a rel=next href="{path}?page={request.number + 1}">Next</a>')

        return t.site.add(path, route) + "?page=1"

    t.run("table", pager("/short", 3), "--pages", 1000).works("p1000").lacks("p1001")
    t.run("table", pager("/short", 3), "--pages", 1001).refused("1,000")
    t.run("table", pager("/long", 50_000), "--pages", 1000, "--output", "rows.csv").works("1,000,000 rows")
    t.equal(len(t.site.times("/long")), 20)


@trial("A schema", mb=400)
def schema(t: Trial) -> None:
    page, client = t.file("item.html", "<div>Rope</div>"), t.mcp()

    def extract(fields: list[Any]) -> Answer:
        return client("extract_json", url=page, base_selector="div", fields=fields)

    def nested(depth: int) -> list[Any]:
        return [{"name": "leaf"}] if depth == 1 else [{"name": "in", "type": "nested", "fields": nested(depth - 1)}]

    extract([{"name": f"f{n}"} for n in range(200)]).works('"f199":"Rope"')
    extract(nested(8)).works('"leaf":"Rope"')
    for count in [201, 200_000]:
        extract([{"name": f"f{n}"} for n in range(count)]).refused("200 fields")
    for depth in [10, 50]:
        extract(nested(depth)).refused("8 deep")


@trial("A CSS selector; an XPath")
def selectors(t: Trial) -> None:
    page, client = t.file("item.html", "<div><p>Rope</p></div>"), t.mcp()

    def css(selector: str) -> Answer:
        return client("extract_json", url=page, base_selector=selector, fields=[{"name": "text"}])

    def xpath(path: str) -> Answer:
        return client(
            "extract_json", url=page, base_selector="div", fields=[{"name": "text", "type": "xpath", "selector": path}]
        )

    css("p,." + "a" * 7_997).works("Rope")
    css("p,." + "é" * 7_997).works("Rope")
    css("p,." + "a" * 7_998).refused("8,000")
    css(":is(" * 8 + "p" + ")" * 8).works("Rope")
    css(":is(" * 9 + "p" + ")" * 9).refused("8 levels")
    xpath("p|" + "a" * 998).works("Rope")
    xpath("p|" + "a" * 999).refused("1,000")
    xpath("(" * 15 + "p" + ")" * 15).works("Rope")
    xpath("(" * 17 + "p" + ")" * 17).refused("16")


@trial("The work of one selector or XPath on a page", seconds=40)
def costly_selectors(t: Trial) -> None:
    def extract(file: str, selector: str) -> Answer:
        return t.run("extract-json", file, "--base-selector", selector, "--fields", '[{"name":"text"}]')

    page = t.file("list.html", "<ul>" + "<li><a>Rope</a></li>" * 1_000 + "</ul>")
    deep = t.file("deep.html", "<div><section>" * 100 + "Rope")
    extract(page, "//li[count(//li) > 1]").works('"count":1000')
    extract(page, "//li[count(//li[count(//li) > 1]) > 1]").refused("too much work", within=6)
    extract(deep, ":is(" * 6 + "b" + " div)" * 6).refused("too much work", within=6)


@trial("Patterns", mb=400)
def patterns(t: Trial) -> None:
    def find(words: int, *patterns: str) -> Answer:
        page = t.file("codes.html", "<p>" + " ".join(f"k{n}" for n in range(words)))
        return t.run("extract-regex", page, "--patterns", json.dumps(patterns))

    find(60, *(rf"p{n}=\bk{n}\b" for n in range(50))).works("k49")
    find(60, *(rf"p{n}=\bk{n}\b" for n in range(51))).refused("50 patterns")
    find(60, *(rf"p{n}=k{n}\w{{0,70}}" for n in range(50))).works("k49")
    find(60, r"big=(\w{500}){500}").refused("limit")
    find(100_000, r"code=k\d+").works("k99999")
    find(100_001, r"code=k\d+").refused("100,000")


@trial("Microdata")
def microdata(t: Trial) -> None:
    def nested(depth: int) -> Answer:
        page = "<div itemscope>" + "<div itemprop=in itemscope>" * (depth - 1) + "<b itemprop=name>Leaf</b>"
        return t.run("get-jsonld", t.file("nested.html", page))

    nested(32).works("Leaf").lacks("problems")
    nested(33).works("problems").lacks("Leaf")
    # Each item holds the next one twice.
    pairs = (
        f'<p id={side}{n} itemprop=in itemscope itemref="a{n + 1} b{n + 1}"></p>' for n in range(30) for side in "ab"
    )
    doubling = t.file("doubling.html", '<div itemscope itemref="a0 b0"></div>' + "".join(pairs))
    t.run("get-jsonld", doubling).works("problems").took(0, 3)


@trial("`search`")
def search(t: Trial) -> None:
    results = [{"title": f"Hit {n}", "url": f"{t.site.url}/{n}", "content": "Rope"} for n in range(80)]
    t.site.add("/search", json.dumps({"results": results}), "application/json")
    t.env["SEARXNG_URL"] = t.site.url
    client = t.mcp()
    t.equal(len(client("search", engine="searxng", q="é" * 2000, limit=50).works().data["results"]), 50)
    client("search", engine="searxng", q="é" * 2001).refused("2,000")
    client("search", engine="searxng", q="rope", limit=51).refused("50")


@trial("`bm25`", mb=600)
def bm25(t: Trial) -> None:
    client, items = t.mcp(), [f"w{n}" for n in range(1_000_000)]
    client("bm25", query="w999999", items=items).works('"index":999999')
    client("bm25", query="w1", items=[*items, "more"]).refused("1,000,000")
    client("bm25", query=" ".join(items[:100_000]), items=items[:100_000]).works("index").took(0, 3)


@trial("Scrolling a grid that draws only the rows in view", seconds=120)
def endless_grid(t: Trial) -> None:
    client = t.page(
        """<div id=pane style="height:200px;overflow:auto" onscroll="draw()"><div style="height:2000000px">
        <table id=grid><thead><tr><th>Id<th>Part<tbody id=rows></table></div></div><script>function draw() {
            const first = Math.floor(pane.scrollTop / 20);
            grid.style.cssText = `border-spacing:0;transform:translateY(${first * 20}px)`;
            rows.innerHTML = [...Array(12).keys()].map(n => `<tr style=height:20px><td>${first + n}<td>Rope`).join('');
        } draw()</script>"""
    )
    answer = client("table", output="rows.csv")
    while '"running"' in answer.text:
        answer = client("job", action="results", wait_ms=30_000)
    answer.works("of an unknown number of rows")
    ids = [line.split(",")[0] for line in (t.folder / "rows.csv").read_text().splitlines()[1:]]
    t.check(len(ids) > 2_000 and ids == [str(n) for n in range(len(ids))], f"{len(ids)} rows, or not in order")
