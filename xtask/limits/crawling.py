"""Crawling."""

import gzip
import itertools
import json
import socket
import threading
import time
from collections.abc import Iterable

from harness import KB, MB, Answer, Trial, trial
from loopback import Request, Site, slow
from reading import LINE, prose

XML = "application/xml"


def links(addresses: Iterable[str]) -> str:
    return LINE + "".join(f'<a href="{address}">Link</a> ' for address in addresses)


def leaf(request: Request) -> None:
    request.send(f"<p>This is {request.path}.</p>{LINE}")


def urlset(addresses: Iterable[str], root: str = "urlset", entry: str = "url") -> str:
    return f"<{root}>" + "".join(f"<{entry}><loc>{address}</loc></{entry}>" for address in addresses) + f"</{root}>"


def index(addresses: Iterable[str]) -> str:
    return urlset(addresses, "sitemapindex", "sitemap")


def spider(t: Trial, url: str, *flags: object) -> Answer:
    return t.run("spider", url, "--render", "never", "--ignore-sitemap", *flags)


class Gauge:
    """A route that holds each request until no other has come for `lull` seconds, and counts the most at once."""

    def __init__(self, lull: float) -> None:
        self.lull, self.open, self.most, self.last, self.lock = lull, 0, 0, 0.0, threading.Lock()

    def __call__(self, request: Request) -> None:
        with self.lock:
            self.open, self.last = self.open + 1, time.monotonic()
            self.most = max(self.most, self.open)
        while (left := self.last + self.lull - time.monotonic()) > 0:
            request.stall(left)
        with self.lock:
            self.open -= 1
        leaf(request)


@trial("Requests at once", seconds=60, mb=150)
def at_once(t: Trial) -> None:
    gauge = Gauge(1)
    held = t.site.add("/held/*", gauge)
    start = t.site.add("/", links(f"{held}{n}" for n in range(280)))
    spider(t, start, "--concurrency", 256, "--max-pages", 300).works("/held/279")
    t.equal(gauge.most, 256)
    spider(t, start, "--concurrency", 257).refused("256")
    t.run("validate-urls", start, "--concurrency", 257).refused("256")
    t.run("batch", "fetch", start, "--concurrency", 257).refused("256")

    gauge = Gauge(1)
    hosts = [f"127.0.0.{n}" for n in range(2, 22)]
    folders = [t.new_site(host).add("/held/*", gauge) for host in hosts]
    start = t.site.add("/", links(f"{folder}{n}" for folder in folders for n in range(4)))
    spider(t, start, "--allowed-domains", json.dumps(hosts)).works(f"{folders[-1]}3")
    t.equal(gauge.most, 64)


@trial("One request", mb=400)
def request_size(t: Trial) -> None:
    at = t.site.add("/at", prose(32 * MB))
    endless = t.site.add("/endless", lambda request: request.stream(itertools.repeat(LINE.encode() * 64)))
    spider(t, at).works("The very last words")
    spider(t, endless).refused("32 MB")
    hop = t.site.hops(leaf)
    spider(t, f"{hop}20").works("This is /hop/0")
    spider(t, f"{hop}21").refused("20 hops")


@trial("One request", seconds=60, waits=True)
def request_time(t: Trial) -> None:
    def after(seconds: int, *flags: object) -> Answer:
        return spider(t, t.new_site().add("/", slow(seconds, LINE)), *flags)

    t.together(
        lambda: after(18).works("The tide"),
        # A time-out is tried twice.
        lambda: after(23).fails("20 s").took(40, 48),
        lambda: after(23, "--timeout-ms", 30_000).works("The tide"),
    )


@trial("An address that is followed")
def address(t: Trial) -> None:
    def shapes(name: str, more: int) -> list[str]:
        folder = t.site.add(f"/{name}/*", leaf)
        return [
            folder.ljust(4096 + more, "x"),
            folder + "/".join(f"s{n}" for n in range(31 + more)),
            folder + "?" + "&".join(f"p{n}=v" for n in range(32 + more)),
        ]

    spider(t, t.site.add("/", links(shapes("at", 0) + shapes("past", 1)))).works("trap")
    t.equal((len(t.site.times("/at/")), len(t.site.times("/past/"))), (3, 0))
    t.not_tried("a long host name", "trials name no host but their own")


@trial("`allow` and `deny`", mb=200)
def patterns(t: Trial) -> None:
    client, start = t.mcp(), t.site.add("/", links([t.site.add("/p999/a", leaf)]))
    client("spider", url=start, allow=[f"/p{n}/.*" for n in range(1_000)]).works("This is /p999/a")
    client("spider", url=start, deny=[f"/p{n}/.*" for n in range(20_000)]).refused("deny", "limit")


@trial("robots.txt")
def robots(t: Trial) -> None:
    rules = "User-agent: *\n" + "".join(f"Disallow: /no/*{n:06}*x$\n" for n in range(19_000))
    start = rules.ljust(512 * KB - 30, "\n") + "Disallow: /p/early\n".ljust(30, "\n") + "Disallow: /p/late\n"
    endless = itertools.chain([start.encode()], itertools.repeat(b"# more\n" * 10_000))
    t.site.add("/robots.txt", lambda request: request.stream(endless, "text/plain"))
    t.site.add("/p/*", leaf)
    page = t.site.add("/", links(["/p/early", "/p/late", *(f"/p/{n}" for n in range(300))]))
    spider(t, page, "--max-pages", 400).works("This is /p/late", "robots_txt").lacks("This is /p/early").took(0, 5)


@trial("`Crawl-delay` and `Retry-After`", seconds=80, waits=True)
def delays(t: Trial) -> None:
    def delayed(seconds: int, *flags: object) -> Answer:
        site = t.new_site()
        site.add("/robots.txt", f"User-agent: *\nCrawl-delay: {seconds}\n", "text/plain")
        site.add("/next", leaf)
        return spider(t, site.add("/", links(["/next"])), *flags)

    def busy(seconds: int) -> Answer:
        site = t.new_site()

        def route(request: Request) -> None:
            if len(site.times("/page")) == 1:
                request.send("Later", status=429, Retry_After=seconds)
            else:
                leaf(request)

        return spider(t, site.add("/page", route))

    t.together(
        lambda: delayed(25).works("This is /next").took(50, 54),
        lambda: delayed(301).says("300 s").lacks("This is /next").took(0, 3),
        lambda: busy(60).works("This is /page").took(60, 65),
        lambda: busy(61).refused("429"),
    )
    t.not_tried("keeping a Crawl-delay of all 300 s", "that takes five minutes; one of 25 s is kept")


@trial("One sitemap", mb=300)
def one_sitemap(t: Trial) -> None:
    def read(content: str, times: int = 1) -> Answer:
        url = t.site.add("/map.xml.gz", gzip.compress(content.encode(), 1) * times, "application/gzip")
        return t.run("sitemap", url, "--max-urls", 300_000)

    one = urlset([f"{t.site.url}/last"])
    read(one.replace("<url>", " " * (50 * MB - len(one)) + "<url>")).works("/last")
    read(one.ljust(50 * MB + 1)).refused("50 M")
    read(one.ljust(10 * MB), times=200).refused("50 M")
    read(urlset(f"{t.site.url}/p{n}" for n in range(200_000))).works("/p199999").lacks("only its first")
    read(urlset(f"{t.site.url}/p{n}" for n in range(200_001))).works("first 200,000").lacks("/p200000")
    for depth in [255, 256, 1_000_000]:
        answer = read(one.replace("</urlset>", "<a>" * depth + "</a>" * depth + "</urlset>")).works("/last")
        t.equal("nested too deeply" in answer.text, depth > 255)


@trial("Sitemaps")
def sitemaps(t: Trial) -> None:
    def chain(request: Request) -> None:
        below = [f"{t.site.url}/chain/{request.number - 1}"]
        request.send(index(below) if request.number else urlset([t.site.add("/bottom", leaf)]), XML)

    files = t.site.add("/file/*", lambda request: request.send(urlset([f"{t.site.url}/p{request.number}"]), XML))
    wide = t.site.add("/wide/*", lambda request: request.send(index(f"{files}{n}" for n in range(request.number)), XML))
    t.run("sitemap", f"{wide}999").works("/p998").lacks("more than")
    t.run("sitemap", f"{wide}50000").works("more than 1,000 sitemaps").took(0, 5)
    t.check(len(t.site.times("/file/")) <= 2_000, "over 1,000 files were read")
    deep = t.site.add("/chain/*", chain)
    for tool in ["sitemap", "spider"]:
        t.run(tool, f"{deep}5").works("/bottom")
        t.run(tool, f"{deep}6").says("5 indexes deep").lacks("/bottom")


@trial("Addresses from `sitemap`", seconds=60, mb=900)
def from_sitemap(t: Trial) -> None:
    part = urlset(f"{t.site.url}/@/{n}" for n in range(50_000))
    files = t.site.add("/file/*", lambda request: request.send(part.replace("@", str(request.number)), XML))
    url = t.site.add("/index.xml", index(f"{files}{n}" for n in range(50)), XML)
    for count, flags in [(100_000, []), (2_000_000, ["--max-urls", "2000000"])]:
        t.run("sitemap", url, "--output", f"{count}.txt", *flags).works("max_urls")
        t.equal((t.folder / f"{count}.txt").read_bytes().count(b"http://"), count)
    t.run("sitemap", url, "--max-urls", 2_000_001).refused("2,000,000")


@trial("Addresses for `batch` and `validate_urls`", seconds=90, mb=400)
def lists(t: Trial) -> None:
    live = t.site.add("/live", leaf)
    # The others have a scheme that is refused unasked, so that the time is webrain's and not that of this site.
    others = [f"{t.site.url.replace('http', 'ftp')}/{n}" for n in range(99_999)]
    at, past = t.file("at.json", json.dumps([*others, live])), t.file("past.json", json.dumps([*others, live, live]))
    full = t.file("full.txt", f"{live}\n".rjust(64 * MB, "\n"))
    for command in [["validate-urls"], ["batch", "fetch"]]:
        t.run(*command, at, "--output", "out.jsonl", "--overwrite").works()
        rows = (t.folder / "out.jsonl").read_text().splitlines()
        t.equal((len(rows), json.loads(rows[-1])["status"]), (100_000, 200))
        t.run(*command, past).refused("100,000")
        t.run(*command, t.file("huge.txt", live, size=64 * MB + 1)).refused("64 MB")
    t.run("validate-urls", full).works("200")
    t.run("validate-urls", t.file("many.txt", f"{live}\n" * 2_000_000)).refused("100,000")


@trial("Tabs", seconds=120)
def tabs(t: Trial) -> None:
    def shells(site: Site, gauge: Gauge, count: int) -> list[str]:
        # A script that has not come holds its tab. Each has its own port, since a browser keeps six connections to one.
        scripts = [t.new_site().add("/held.js", gauge) for _ in range(count)]
        fill = f"<script>app.innerHTML = {json.dumps(LINE)} + location.pathname</script>"
        return [
            site.add(f"/shell{n}", f'<div id=app></div><script src="{url}"></script>{fill}')
            for n, url in enumerate(scripts)
        ]

    gauge = Gauge(1.5)
    start = t.site.add("/", links(shells(t.site, gauge, 6)))
    t.run("spider", start, "--concurrency", 16, "--ignore-sitemap").works("/shell5")
    t.equal(gauge.most, 4)
    gauge = Gauge(3)
    t.run("batch", "fetch", *shells(t.site, gauge, 36), "--concurrency", 64, "--render", "always").works("/shell35")
    t.check(8 < gauge.most <= 32, f"{gauge.most} tabs were open at once")


@trial("Warnings in a crawl's summary", seconds=60, waits=True)
def warnings(t: Trial) -> None:
    hosts = [f"127.0.0.{n}" for n in range(2, 52)]
    pages = []
    for number, host in enumerate(hosts):
        site = t.new_site(host)
        site.add("/robots.txt", f"User-agent: *\nCrawl-delay: {301 if number % 2 else 0.1}\n", "text/plain")
        pages.append(site.add("/page", leaf))
    answer = spider(t, t.site.add("/", links(pages)), "--allowed-domains", json.dumps(hosts), "--output", "out.jsonl")
    answer.works("and more")
    t.equal((answer.text.count("over the limit of 300 s"), answer.text.count("set the pace")), (20, 20))


@trial("Warnings in a batch's summary")
def batch_warnings(t: Trial) -> None:
    """Each page lacks another field."""
    names = [f"f{number}" for number in range(25)]
    items = ["".join(f"<b class={name}>1</b>" for name in names if name != gap) for gap in names]
    urls = [t.site.add(f"/{number}", f"<p>{item}") for number, item in enumerate(items)]
    fields = [{"name": name, "selector": f".{name}"} for name in names]
    answer = t.mcp()("batch", op="extract", urls=urls, base_selector="p", fields=fields, output="out.jsonl")
    t.equal(answer.works("and 5 more").text.count("no match for"), 20)


@trial("An answer from PostgreSQL", seconds=60, waits=True)
def store(t: Trial) -> None:
    with socket.create_server(("127.0.0.1", 0)) as silent:
        address = f"postgres://ann@127.0.0.1:{silent.getsockname()[1]}/crawls"
        spider(t, t.site.add("/", leaf), "--store", address).fails("20 s").took(20, 24)
    t.not_tried("30 minutes", "no setting shortens them")


@trial("Running jobs of one client")
def running_jobs(t: Trial) -> None:
    client, url = t.mcp("--job-after-ms", 1), t.site.add("/", slow(None))
    ids = [client("fetch_http", url=url).data["id"] for _ in range(64)]
    client("fetch_http", url=url).refused("64 jobs")
    client("job", action="cancel", id=ids[0]).works("cancelled")
    client("fetch_http", url=url).works("running")


@trial("Jobs that have ended")
def jobs(t: Trial) -> None:
    client, url = t.mcp("--job-after-ms", 1), t.site.add("/", slow(0.05))
    ids = []
    for _ in range(70):
        ids.append(client("fetch_http", url=url).data["id"])
        client("job", action="status", id=ids[-1], wait_ms=5_000).works("done")
    client("job", action="results", id=ids[-64]).works("At last")
    client("job", action="results", id=ids[-65]).refused("64")
