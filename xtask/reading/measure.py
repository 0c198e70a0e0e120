"""Measure reading and extraction on labelled pages.

    measure.py CORPUS WEBRAIN EXAMPLE
    measure.py CORPUS WEBRAIN --beside OTHER_WEBRAIN

CORPUS holds the sets `articles`, `wcxb`, `records` and `metadata`, each with
`pages/<id>.html.gz` and a `truth.json` of `{id: {type, text | count | expected}}`.
"""

import gzip
import json
import os
import re
import resource
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from statistics import fmean, median
from typing import Any

import trafilatura

Labelled = list[tuple[Path, dict[str, Any]]]
ROUNDS = 9


def unpack(folder: Path, into: Path) -> Labelled:
    pages = []
    for name, label in json.loads((folder / "truth.json").read_bytes()).items():
        page = into / f"{folder.name}-{name}.html"
        packed = folder / "pages" / f"{name}.html.gz"
        page.write_bytes(gzip.decompress(packed.read_bytes()))
        pages.append((page, label))
    return pages


def ask(webrain: str, tool: str, page: Path, *flags: str) -> Any:
    """The tool's answer, also when it fails. Saved pages never go to a browser."""
    command = [webrain, tool, str(page), "--render", "never", "--json", *flags]
    return json.loads(subprocess.run(command, capture_output=True, check=False).stdout)


def runs_of_four(text: str) -> Counter[str]:
    words = re.findall(r"\w+", text)
    runs = [" ".join(words[at : at + 4]) for at in range(max(len(words) - 3, 1))]
    return Counter(run for run in runs if run)


def f1(texts: list[str], pages: Labelled) -> float:
    """The harmonic mean of the pages' mean precision and mean recall."""
    precisions, recalls = [], []
    for text, (_, label) in zip(texts, pages, strict=True):
        found, wanted = runs_of_four(text), runs_of_four(label["text"])
        right = (found & wanted).total()
        recalls.append(right / wanted.total())
        if found:
            precisions.append(right / found.total())
    return 2 / (1 / fmean(precisions) + 1 / fmean(recalls))


def children_cpu() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def main_content(name: str, pages: Labelled, webrain: str, example: str) -> None:
    sources = [page.read_text(encoding="utf-8") for page, _ in pages]
    start = time.process_time()
    theirs = [trafilatura.extract(html, include_comments=False) or "" for html in sources]
    their_ms = (time.process_time() - start) * 1000 / len(pages)
    start = children_cpu()
    subprocess.check_output([example, *(page for page, _ in pages)])
    our_ms = (children_cpu() - start) * 1000 / len(pages)
    answers = [ask(webrain, "fetch", page, "--format", "text") for page, _ in pages]
    ours = [answer.get("content", "") for answer in answers]
    print(
        f"{name} ({len(pages)} pages): F1 {f1(ours, pages):.3f} in {our_ms:.2f} ms a page; "
        f"trafilatura {f1(theirs, pages):.3f} in {their_ms:.1f} ms; ratio {our_ms / their_ms:.3f}"
    )


def signals(sets: list[Labelled], example: str) -> None:
    """What each set's F1 changes by when one signal of the pruner is taken out."""

    def scores(*flags: str) -> list[float]:
        outputs = [subprocess.check_output([example, *flags, *(page for page, _ in pages)]) for pages in sets]
        return [f1(output.decode().split("\0")[:-1], pages) for output, pages in zip(outputs, sets, strict=True)]

    usual = scores()
    for name in subprocess.check_output([example, "--signals"], text=True).splitlines():
        changes = (f"{score - base:+.4f}" for score, base in zip(scores("--without", name), usual, strict=True))
        print(f"without {name}:", *changes)


def cpu_ms(webrain: str, pages: list[Path]) -> float:
    """One process reads them all. With a home of its own, it finds no background server to hand them to."""
    folder = pages[0].parent
    command = [webrain, "batch", "fetch", *(page.as_uri() for page in pages), "--render", "never"]
    command += ["--output", "timed.jsonl", "--overwrite"]
    start = children_cpu()
    environment = {**os.environ, "WEBRAIN_HOME": str(folder / "home")}
    subprocess.run(command, cwd=folder, env=environment, capture_output=True, check=True)
    return (children_cpu() - start) * 1000


def compare_builds(name: str, pages: Labelled, builds: list[str]) -> None:
    """Each build reads all pages in one process. They take turns, and swap places each round."""
    answers = [[ask(build, "fetch", page, "--format", "text") for page, _ in pages] for build in builds]
    scores = [f1([answer.get("content", "") for answer in own], pages) for own in answers]
    timed = [page for (page, _), *both in zip(pages, *answers, strict=True) if all(it.get("content") for it in both)]
    times: list[list[float]] = [[], []]
    for number in range(ROUNDS):
        for index in [number % 2, 1 - number % 2]:
            times[index].append(cpu_ms(builds[index], timed) / len(timed))
    ratios = [ours / theirs for ours, theirs in zip(*times, strict=True)]
    print(
        f"{name} ({len(pages)} pages, {len(timed)} timed): F1 {scores[0]:.3f} in {median(times[0]):.2f} ms a page; "
        f"the other build {scores[1]:.3f} in {median(times[1]):.2f} ms; "
        f"ratio of CPU times {median(ratios):.2f} ({min(ratios):.2f} to {max(ratios):.2f} in {ROUNDS} rounds)"
    )


def values(data: Any) -> Iterator[str]:
    if isinstance(data, dict | list):
        for part in data.values() if isinstance(data, dict) else data:
            yield from values(part)
    else:
        yield "".join(str(data).split())


def has_metadata(answer: Any, label: dict[str, Any]) -> bool:
    expected = label["expected"]
    if label["type"] == "opengraph":
        expected = [value for block in expected for _, value in block["properties"]]
    return set(values(expected)) <= set(values(answer[label["type"].replace("-", "")]))


def main() -> None:
    corpus, webrain, *rest = sys.argv[1:]
    with tempfile.TemporaryDirectory() as scratch:
        names = ["articles", "wcxb", "records", "metadata"]
        sets = {name: unpack(Path(corpus, name), Path(scratch)) for name in names}
        for name in names[:2]:
            if rest[0] == "--beside":
                compare_builds(name, sets[name], [webrain, rest[1]])
            else:
                main_content(name, sets[name], webrain, rest[0])
        if rest[0] != "--beside":
            signals([sets[name] for name in names[:2]], rest[0])
        counts = [
            (ask(webrain, "extract-json", page).get("count", 0), label["count"])
            for page, label in sets["records"]
        ]
        close = sum(abs(found - wanted) <= wanted / 10 for found, wanted in counts)
        print(f"records: {close} of {len(counts)} counts within 10%: {counts}")
        complete = [
            has_metadata(ask(webrain, "get-jsonld", page), label)
            for page, label in sets["metadata"]
        ]
        print(f"metadata: {sum(complete)} of {len(complete)} pages have every value")
        answers = [ask(webrain, "fetch", page) for pages in sets.values() for page, _ in pages]
        for flag in ["challenge", "needs_browser"]:
            print(f"{flag}: {sum(bool(answer[flag]) for answer in answers)} of {len(answers)}")


if __name__ == "__main__":
    main()
