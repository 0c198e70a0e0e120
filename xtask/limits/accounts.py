"""Sign-in."""

import json

from harness import KB, MB, Answer, Trial, trial
from loopback import Request, slow

FORM = "<form method=post action={}><input name=user><input name=pass type=password><button>Sign in</button></form>"


def store(
    t: Trial,
    *flags: str,
    service: str = "shop",
    profile: str = "me",
    user: str = "ann",
    stdin: str = "pebble-lantern",
    url: str = "",
) -> Answer:
    return t.run("vault", "set", service, profile, "--url", url or t.site.url, "--username", user, *flags, stdin=stdin)


@trial("A service or profile name")
def names(t: Trial) -> None:
    store(t, service="s" * 64, profile="p" * 64).works()
    store(t, service="é" * 60, profile="é" * 60).works()
    store(t, service="s" * 65).refused("64")
    store(t, profile="p" * 65).refused("64")
    store(t, profile="é" * 61).refused("120")


@trial("A username or password")
def values(t: Trial) -> None:
    store(t, user="é" * 1024, stdin="ü" * 1024).works()
    store(t, user="é" * 1025).refused("username", "1,024")
    store(t, stdin="ü" * 1025).refused("password", "1,024")


@trial("An entry's address; its TOTP seed")
def address_and_seed(t: Trial) -> None:
    store(t, url=f"{t.site.url}/".ljust(8 * KB, "a"), stdin="pebble-lantern\n" + "A" * 4 * KB).works()
    store(t, url=f"{t.site.url}/".ljust(8 * KB + 1, "a")).refused("8,192")
    store(t, stdin="pebble-lantern\n" + "A" * (4 * KB + 8)).refused("4,096")


@trial("Stdin of `vault set`")
def stdin(t: Trial) -> None:
    store(t, stdin="pebble-lantern".ljust(16 * KB, "\n")).works()
    store(t, stdin="pebble-lantern".ljust(16 * KB + 1, "\n")).refused("16 KB")
    store(t, stdin="x" * 200 * MB).refused("16 KB")


@trial("Further origins of an entry")
def origins(t: Trial) -> None:
    flags = [f"--origin={t.new_site().url}" for _ in range(65)]
    store(t, *flags[:64]).works()
    t.run("vault", "list").works(flags[63].removeprefix("--origin="))
    store(t, *flags).refused("64 origins")


@trial("One step of `login`", seconds=60, waits=True)
def login_step(t: Trial) -> None:
    t.site.add("/in", slow(10, "<a href=/logout>Sign out</a>"))
    store(t, profile="slow", url=t.site.add("/slow", FORM.format("/in"))).works()
    store(t, profile="deaf", url=t.site.add("/deaf", FORM.format("/in onsubmit='return false'"))).works()
    client = t.page("<p>Hello")
    client("login", service="shop", profile="slow").works("true")
    client("login", service="shop", profile="deaf").fails("15 s").took(15, 22)
    t.not_tried("the second look's 7 s", "the answer does not tell them from the step's own time")


@trial("Refused sign-ins with one entry", waits=True)
def refusals(t: Trial) -> None:
    t.site.add("/in", "<p role=alert>Wrong password</p>" + FORM.format("/in"))
    store(t, url=t.site.add("/", FORM.format("/in"))).works()
    client = t.mcp()
    for _ in range(2):
        client("login", service="shop", profile="me").fails("Wrong password")
    client("login", service="shop", profile="me").refused("twice", "10 minutes")
    t.equal(len(t.site.times("/in")), 2)
    t.not_tried("the end of the 10 minutes", "that is too long")


@trial("A saved state", seconds=120, mb=1000)
def state_size(t: Trial) -> None:
    def put(start: int, stop: int) -> None:
        script = f"""const open = indexedDB.open('big'); open.onupgradeneeded = () => open.result.createObjectStore('s');
            await new Promise(done => open.onsuccess = done);
            const work = open.result.transaction('s', 'readwrite');
            for (let n = {start}; n < {stop}; n++) work.objectStore('s').put('x'.repeat({MB}), n);
            await new Promise(done => work.oncomplete = done); open.result.close()"""
        client("eval", js=script).works()

    client = t.page("<p>Hello")
    put(0, 126)
    client("save_state", service="shop", profile="me").works().lacks("running")
    put(126, 129)
    client("save_state", service="shop", profile="me").refused("128 MB", within=15)


@trial("A saved state", seconds=120)
def state_origins(t: Trial) -> None:
    client = t.mcp()
    pages = [t.new_site().add("/", "<p>Hello<script>localStorage.kept = 1</script>") for _ in range(201)]
    for page in pages:
        client("navigate", url=page).works()
    answer = client("save_state", service="shop", profile="me")
    while '"state":"running"' in answer.text:
        client("job", action="status", wait_ms=30_000)
        answer = client("job", action="results")
    answer.works("last 200 origins", "left out")


@trial("A cookie file", seconds=60, mb=600)
def cookie_file(t: Trial) -> None:
    def cookies(count: int) -> str:
        # A browser keeps 180 for a domain. These are set, and never sent.
        return json.dumps([{"name": f"c{n}", "value": "v", "domain": f"127.0.1.{n // 100 + 1}"} for n in range(count)])

    client = t.page("<p>Hello")
    client("setcookies", path=t.file("full.json", cookies(1).ljust(64 * MB))).works()
    client("setcookies", path=t.file("over.json", cookies(1), size=64 * MB + 1)).refused("64 MB")
    client("setcookies", path=t.file("past.json", cookies(20_001))).refused("20,000")
    client(
        "setcookies", path=t.file("many.json", cookies(20_000)[:-1] + ("," + cookies(20_000)[1:-1]) * 50 + "]")
    ).refused("20,000")
    answer = client("setcookies", path=t.file("at.json", cookies(20_000))).works()
    client("cookies", output="kept.json").works()
    # A browser may keep fewer than it is given, and then the answer must not claim them all.
    answer.says(str(len(json.loads((t.folder / "kept.json").read_text()))))


@trial("`timeout_ms` of `solve_challenge`", waits=True)
def challenge(t: Trial) -> None:
    client = t.page("<p>Hello")
    client("solve_challenge", url=t.site.url, timeout_ms=600_000).works()
    client("solve_challenge", url=t.site.url, timeout_ms=600_001).refused("600,000")
    t.not_tried("waiting all 10 minutes, and the window's 15", "they are too long")


@trial("Origins with HTTP Basic credentials", seconds=90)
def basic_origins(t: Trial) -> None:
    def guarded(request: Request) -> None:
        if request.headers["Authorization"]:
            request.send("<p>Inside")
        else:
            request.send("<p>Who?", status=401, WWW_Authenticate="Basic")

    client, urls = t.mcp(), [t.new_site().add("/", guarded) for _ in range(101)]
    for url in urls:
        client("navigate", url=url.replace("//", "//ann:rope@")).works("Inside")
    client("fetch_http", url=urls[1]).says("Inside")
    client("fetch_http", url=urls[0]).says("401")
