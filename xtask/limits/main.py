"""Tries each row of docs/limits.md on the program that WEBRAIN names: `cargo xtask limits [WORD]`."""

import importlib
import itertools
import os
import sys
import time
from concurrent.futures import ProcessPoolExecutor, as_completed
from pathlib import Path

from harness import TRIALS, attempt

PAGE = Path(__file__).resolve().parents[2] / "docs" / "limits.md"
SECTIONS = ["calls", "pages", "sessions", "reading", "crawling", "accounts", "documents", "bridge"]
WAITING_AT_ONCE = 8
WORKING_AT_ONCE = 2
#: Seconds. Many browsers that start together starve the trials that are being timed.
STARTS_APART = 2

# Here and not in main(), since each worker process needs the list too.
for section in SECTIONS:
    importlib.import_module(section)


def rows() -> list[str]:
    """The first cell of each row under a `What | Limit` header."""
    found = []
    for block in PAGE.read_text().split("\n\n"):
        if block.startswith("| What | Limit |"):
            found += [line.split("|")[1].strip() for line in block.splitlines()[2:]]
    return found


def mismatches() -> list[str]:
    listed, tried = rows(), {trial.row for trial in TRIALS}
    return (
        [f"no trial for the row: {row}" for row in listed if row not in tried]
        + [f"no row for the trial: {row}" for row in sorted(tried - set(listed))]
        + [f"two rows are named: {a}" for a, b in itertools.pairwise(sorted(listed)) if a == b]
    )


def main(words: list[str]) -> int:
    if "WEBRAIN" not in os.environ or not Path("/proc/self/status").exists():
        print("This needs Linux, whose /proc tells a process's peak memory, and the program's path in WEBRAIN.")
        return 2
    chosen = [at for at, trial in enumerate(TRIALS) if not words or any(word.lower() in trial.name for word in words)]
    if not chosen:
        print(f"No trial has that word. The sections are {', '.join(SECTIONS)}.")
        return 2
    start = time.monotonic()
    with ProcessPoolExecutor(WAITING_AT_ONCE) as waiting, ProcessPoolExecutor(WORKING_AT_ONCE) as working:
        # The longest waits go first, so that none is left running alone at the end. The heaviest work goes last,
        # when the waiting trials have started their browsers.
        chosen.sort(key=lambda at: -TRIALS[at].seconds if TRIALS[at].waits else TRIALS[at].seconds)
        runs = [working.submit(attempt, at) for at in chosen if not TRIALS[at].waits]
        for at in (at for at in chosen if TRIALS[at].waits):
            runs.append(waiting.submit(attempt, at))
            time.sleep(STARTS_APART)
        outcomes = []
        for run in as_completed(runs):
            outcomes.append(run.result())
            print(outcomes[-1], flush=True)
    wrong = mismatches()
    verdicts = [outcome.verdict for outcome in outcomes]
    counts = ", ".join(
        f"{verdicts.count(verdict)} {verdict}" for verdict in ["passed", "in part", "not tried", "FAILED"]
    )
    print(*wrong, f"{counts}, in {time.monotonic() - start:.0f} s", sep="\n")
    return 1 if wrong or "FAILED" in verdicts else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
