"""PDFs, downloads and vision."""

import itertools
import json
import shutil
import zlib
from pathlib import Path

from harness import GB, MB, Answer, Trial, trial
from loopback import Request
from pages import png_size

PDF = "application/pdf"
BYTES = "application/octet-stream"


def stream(content: bytes, entries: str = "") -> bytes:
    return f"<<{entries}/Length {len(content)}>>stream\n".encode() + content + b"\nendstream"


def text(words: str) -> bytes:
    return stream(f"BT/F 12 Tf 20 40 Td({words})Tj ET".encode())


def pdf(
    pages: list[bytes], others: list[bytes] | None = None, size: str = "200 100", padding: int = 0, entries: str = ""
) -> bytes:
    """A page for each content stream. Pages and forms can draw the Nth of `others` as /XN."""
    others = others or []
    first = 4 + len(others)
    kids = " ".join(f"{first + 2 * n} 0 R" for n in range(len(pages)))
    named = "".join(f"/X{n} {4 + n} 0 R" for n in range(len(others)))
    objects = [
        b"<</Type/Catalog/Pages 2 0 R>>",
        f"<</Type/Pages/Count {len(pages)}/Kids[{kids}]>>".encode(),
        f"<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>/XObject<<{named}>>>>".encode(),
        *others,
    ]
    for number, content in enumerate(pages):
        page = f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 {size}]/Resources 3 0 R/Contents {first + 2 * number + 1} 0 R{entries}>>"
        objects += [page.encode(), content]
    objects.append(stream(bytes(padding)))
    parts = [b"%PDF-1.7\n", *(b"%d 0 obj\n%b\nendobj\n" % (n + 1, body) for n, body in enumerate(objects))]
    *places, end = itertools.accumulate(map(len, parts))
    table = "".join(f"{place:010} 00000 n \n" for place in places)
    count = len(objects) + 1
    trailer = (
        f"xref\n0 {count}\n0000000000 65535 f \n{table}trailer<</Size {count}/Root 1 0 R>>\nstartxref\n{end}\n%%EOF\n"
    )
    return b"".join([*parts, trailer.encode()])


def numbered(count: int) -> bytes:
    return pdf([text(f"Leaf {n + 1}.") for n in range(count)])


def inflating(mb: int, byte: bytes, entries: str = "") -> bytes:
    """A small stream that unpacks to `mb` megabytes."""
    packer = zlib.compressobj(9)
    start, again = (packer.compress(byte * MB) + packer.flush(zlib.Z_FULL_FLUSH) for _ in range(2))
    checksum = 1
    for block in itertools.repeat(byte * MB, mb):
        checksum = zlib.adler32(block, checksum)
    return stream(
        start + again * (mb - 1) + packer.flush()[:-4] + checksum.to_bytes(4), f"{entries}/Filter/FlateDecode"
    )


def image(width: int, height: int, shade: int = 0) -> bytes:
    entries = (
        f"/Subtype/Image/Width {width}/Height {height}/ColorSpace/DeviceGray/BitsPerComponent 8/Filter/FlateDecode"
    )
    return stream(zlib.compress(bytes([shade]) * width * height, 1), entries)


def drawing(number: int) -> bytes:
    return stream(f"200 0 0 100 0 0 cm/X{number} Do".encode())


def saved(t: Trial, folder: str, pattern: str = "*.png") -> list[Path]:
    return sorted((t.folder / folder).glob(pattern))


@trial("A PDF", seconds=60, mb=700)
def size(t: Trial) -> None:
    t.run("pdf-extract", t.file("at.pdf", pdf([text("Hello")], padding=512 * MB - 1000))).works("Hello")
    t.run("pdf-extract", t.file("past.pdf", numbered(1), size=512 * MB + 1)).refused("512 MB")
    endless = t.site.add(
        "/endless", lambda request: request.stream(itertools.chain([b"%PDF-1.7\n"], itertools.repeat(bytes(MB))), PDF)
    )
    t.run("pdf-extract", endless).refused("512 MB", within=6)
    at = t.site.add("/at.pdf", pdf([text("Hello")], padding=32 * MB - 1000), PDF)
    for tool in ["fetch", "spider"]:
        t.run(tool, at).works("Hello")
        t.run(tool, endless).refused("32 MB")


@trial("Opening a PDF, and each of its pages", seconds=60, mb=1800)
def page_cost(t: Trial) -> None:
    file = t.file("memory.pdf", pdf([text("Before"), inflating(2_000, b" "), text("After")]))
    t.run("pdf-extract", file).says("Before", "After", "memory", "MB").took(0, 12)
    t.run("pdf-extract", t.file("roomy.pdf", pdf([inflating(300, b" "), text("After")]))).works("After").lacks("memory")
    # Each form draws the next one a hundred times.
    forms = [
        stream(f"/X{n + 1} Do ".encode() * 100 * (n < 6), "/Subtype/Form/BBox[0 0 9 9]/Resources 3 0 R")
        for n in range(7)
    ]
    file = t.file("time.pdf", pdf([text("Before"), drawing(0), text("After")], forms))
    t.run("pdf-extract", file).says("Before", "After", "limit of 20").took(20, 24)


@trial("Pages of one PDF that may crash the parser or pass those limits", seconds=90, mb=1800)
def bad_pages(t: Trial) -> None:
    bad = inflating(2_000, b" ")
    file = t.file("bad.pdf", pdf([bad, bad, text("Between"), bad, text("After")]))
    t.run("pdf-extract", file).says("Between", "not reached").lacks("After")


@trial("Links, and lines of tables, on a PDF's page")
def page_parts(t: Trial) -> None:
    link = "<</Subtype/Link/Rect[0 0 200 100]/A<</S/URI/URI({}/{}.)>>>>"
    notes = "/Annots[" + "".join(link.format(t.site.url, n + 1) for n in range(1_001)) + "]"
    t.run("pdf-extract", t.file("links.pdf", pdf([text("Hello")], entries=notes))).works("/1000.", "first 1,000").lacks(
        "/1001."
    )
    for count in [9_999, 200_000]:
        lines = "".join(f"0 {n / 2} m 9000 {n / 2} l S {n / 2} 0 m {n / 2} 9000 l S " for n in range(count))
        page = stream(f"{lines} BT/F 12 Tf 20 40 Td(Hello)Tj ET".encode())
        t.run("pdf-extract", t.file("lines.pdf", pdf([page], size="9000 9000"))).works("Hello").took(0, 3)


@trial("A rendered page or an embedded image", seconds=60, mb=1300)
def pixels(t: Trial) -> None:
    def render(folder: str, size: str) -> Answer:
        return t.run("pdf-render", t.file("page.pdf", pdf([text("Hello")], size=size)), "--dpi", 720, "--dir", folder)

    for folder, size, wanted in [("square", "1000 1000", (10_000, 10_000)), ("strip", "6500 10", (65_000, 100))]:
        render(folder, size).works()
        t.equal(png_size(saved(t, folder)[0].read_bytes()), wanted)
    render("none", "1001 1000").refused("dpi")
    render("none", "6501 10").refused("dpi")
    t.run("pdf-images", t.file("at.pdf", pdf([drawing(0)], [image(10_000, 10_000)])), "--dir", "images").works()
    t.equal(png_size(saved(t, "images")[0].read_bytes()), (10_000, 10_000))
    t.run("pdf-images", t.file("past.pdf", pdf([drawing(0)], [image(10_001, 10_000)]))).refused("pixels")


@trial("`dpi`, `tile_size`", mb=400)
def resolution(t: Trial) -> None:
    file = t.file("page.pdf", pdf([text("Hello")], size="72 72"))
    for dpi, tile, count in [(1, 64, 1), (2400, 8192, 1), (128, 64, 4)]:
        t.run("pdf-render", file, "--dpi", dpi, "--tile-size", tile, "--dir", dpi).works()
        t.equal(len(saved(t, str(dpi))), count)
    for flag, value, most in [
        ("--dpi", 0, "2,400"),
        ("--dpi", 2401, "2,400"),
        ("--tile-size", 63, "64"),
        ("--tile-size", 8193, "8,192"),
    ]:
        t.run("pdf-render", file, flag, value).refused(most)


@trial("A PDF that a tab keeps", seconds=60, mb=300)
def kept(t: Trial) -> None:
    at, past = (pdf([text("Hello")], padding=32 * MB + more) for more in [-1000, 0])
    t.site.add("/at", at, PDF)
    t.site.add("/past", past, PDF)
    t.site.add("/unstated", lambda request: request.stream([past], PDF))
    client = t.page("<a href=/at>at</a> <a href=/past>past</a> <a href=/unstated>unstated</a>")
    for name, requests in [("at", 1), ("past", 2)]:
        client("click", target=f'link "{name}"').works("PDF")
        client("pdf_extract", path="t1").works("Hello")
        t.equal(len(t.site.times(f"/{name}")), requests)
        client("navigate", url=t.site.url).works()
    client("click", target='link "unstated"').says("32 MB")


@trial("Pages that `navigate` reads of a PDF")
def navigated(t: Trial) -> None:
    client = t.mcp()
    client("navigate", url=t.site.add("/20.pdf", numbered(20), PDF)).works("Leaf 20.")
    client("navigate", url=t.site.add("/21.pdf", numbered(21), PDF)).works("Leaf 20.", "not reached: page 21").lacks(
        "Leaf 21."
    )


@trial("Images in a reply of `pdf_render`, `pdf_images` or `pixel`", mb=150)
def shown(t: Trial) -> None:
    file = t.file("nine.pdf", pdf([drawing(n) for n in range(9)], [image(100, 100, n) for n in range(9)]))
    client = t.page("<div style='height: 5000px'>Hello</div>")
    for answer, folder in [
        (client("pdf_render", path=file, pages="1-9", dir="pages"), "pages"),
        (client("pdf_images", path=file, pages="1-9", dir="images"), "images"),
        (client("pixel", tile_height=200, max_tiles=9, dir="tiles"), "tiles"),
    ]:
        answer.works("first 8 of 9")
        t.equal((len(answer.images), len(saved(t, folder))), (8, 9))


@trial("Printing a page")
def printing(t: Trial) -> None:
    t.not_tried("5 minutes", "no setting shortens them")


@trial("Addresses in one `download`")
def downloads(t: Trial) -> None:
    folder = t.site.add("/file/*", b"content", BYTES)
    t.run("download", *(f"{folder}{n}" for n in range(1_000)), "--dir", "files").works()
    t.equal(len(saved(t, "files", "[0-9]*")), 1_000)
    t.run("download", *(f"{folder}{n}" for n in range(1_001))).refused("1,000")


@trial("Videos from one address", seconds=90)
def videos(t: Trial) -> None:
    # Where scripts/test puts it.
    t.env["PATH"] += f":{Path(__file__).resolve().parents[2] / 'target/venv/bin'}"
    if not shutil.which("yt-dlp", path=t.env["PATH"]):
        t.not_tried("200 videos", "yt-dlp is not installed")
        return
    clips = t.site.add("/clip/*", b"video", "video/mp4")
    page = t.site.add("/", "".join(f'<video src="{clips}{n}.mp4"></video>' for n in range(201)))
    t.run("download", page, "--engine", "ytdlp", "--dir", "videos").fails("200 videos")
    t.equal(len(saved(t, "videos", "*.mp4")), 200)
    t.not_tried("a live stream", "no site here serves one")


@trial("Saved files of one name in a folder")
def namesakes(t: Trial) -> None:
    (t.folder / "files").mkdir()
    for name in ["a.bin", *(f"a ({n}).bin" for n in range(1, 9_999))]:
        t.file(f"files/{name}", "")
    url = t.site.add("/a.bin", b"content", BYTES)
    t.run("download", url, "--dir", "files").works("a (9999).bin")
    t.run("download", url, "--dir", "files").refused("10,000 files")


@trial("One downloaded file", mb=60)
def file_size(t: Trial) -> None:
    large = t.site.add("/large", lambda request: request.stream(itertools.repeat(bytes(MB), 600), BYTES))
    t.run("download", large).works(str(600 * MB))
    declared = t.site.add("/declared/*", lambda request: request.stream([b"x"], BYTES, Content_Length=request.number))
    t.run("download", f"{declared}{256 * GB}").fails("broke off").lacks("limit")
    t.run("download", f"{declared}{256 * GB + 1}").refused("256 GB")
    hop = t.site.hops(lambda request: request.send(b"content", BYTES))
    t.run("download", f"{hop}20").works()
    t.run("download", f"{hop}21").refused("20")
    t.not_tried("a file of all 256 GB", "that fills the disk; its size is only declared")


@trial("One downloaded file", seconds=45, waits=True)
def silence(t: Trial) -> None:
    def pausing(seconds: int) -> str:
        return t.site.add(
            f"/{seconds}", lambda request: request.stream([b"", b"y"], BYTES, every=seconds, Content_Length=1)
        )

    t.together(
        lambda: t.run("download", pausing(27)).works().took(27, 29.9),
        lambda: t.run("download", pausing(33)).fails("30 s").took(30, 32.9),
    )


@trial("Tries of a download that get no further")
def tries(t: Trial) -> None:
    def failing(name: str, times: int) -> str:
        def route(request: Request) -> None:
            is_cut = len(t.site.times(name)) <= times
            request.stream([b"con" if is_cut else b"content"], BYTES, Content_Length=7)

        return t.site.add(name, route)

    # The first try gets three bytes further.
    t.run("download", failing("/thrice", 3)).works()
    t.run("download", failing("/always", 99)).refused("broke off")
    t.equal(len(t.site.times("/always")), 4)


@trial("`tile_width`, `tile_height`, `max_tiles`", seconds=60, mb=400)
def tiles(t: Trial) -> None:
    client = t.page("<body style='margin: 0'><div style='height: 4200px'>Hello</div>")
    client("pixel", tile_width=64, tile_height=64, max_tiles=500, dir="small").works("max_tiles")
    t.equal(len(saved(t, "small")), 500)
    client("pixel", tile_width=4096, tile_height=4096, max_tiles=1, dir="large").works()
    t.equal(png_size(saved(t, "large")[0].read_bytes())[1], 4096)
    for tool in ["pixel", "vision_index"]:
        client(tool, tile_width=63).refused("64")
        client(tool, tile_height=4097).refused("4,096")
        client(tool, max_tiles=501).refused("500")


@trial("A tag; a query; `k`", mb=150)
def retrieval(t: Trial) -> None:
    client = t.page("<p style='height: 100px'>Rope" * 30)
    client("vision_index", tag="é" * 100, tile_height=100).works()
    client("vision_index", tag="é" * 101).refused("100")
    t.equal(len(client("vision_retrieve", query="rope " + "é" * 1995, k=20).works().images), 20)
    client("vision_retrieve", query="é" * 2001).refused("2,000")
    client("vision_retrieve", query="rope", k=21).refused("20")
    for others, found in [(63, True), (64, False)]:
        answer = client("vision_retrieve", query=" ".join([*(f"w{n}" for n in range(others)), "rope"]))
        t.equal(bool(answer.images), found)


@trial("An embeddings service's answer", mb=200)
def embeddings(t: Trial) -> None:
    def route(request: Request) -> None:
        if len(t.site.times("/v1")) < 3:
            request.send("Busy", status=503)
        elif b"endless" in request.body:
            request.stream(itertools.repeat(b" " * MB), "application/json")
        else:
            inputs = json.loads(request.body)["input"]
            request.send(
                json.dumps({"data": [{"index": n, "embedding": [1, 0]} for n in range(len(inputs))]}),
                "application/json",
            )

    t.env["EMBED_URL"] = t.site.add("/v1/embeddings", route)
    client = t.page("<p>Rope")
    client("vision_index").works()
    client("vision_retrieve", query="endless").refused("32 MB")
    t.not_tried("2 minutes of waiting and 60 s of pause", "three tries of them are too long")
