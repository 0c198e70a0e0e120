"""Watches a trial's webrain processes from outside, and ends them past the cap on time or memory."""

import os
import re
import signal
import subprocess
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import Self

LOOK_EVERY = 0.025
TIME_TO_EXIT = 10


class Watch:
    """The cap on memory holds for each process of the program, such as its PDF child. Browsers are not counted."""

    def __init__(self, program: Path, seconds: float, mb: int) -> None:
        self.program, self.seconds, self.mb = program, seconds, mb
        self.peak_mb = 0
        self.breach: str | None = None
        self.started: list[subprocess.Popen[bytes]] = []
        #: A descriptor for each id, so that a signal cannot reach a stranger that has been given the id since.
        self.living: dict[int, int] = {}
        self.lock, self.over = threading.Lock(), threading.Event()
        self.thread = threading.Thread(target=self.keep_watch)

    def __enter__(self) -> Self:
        self.thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.over.set()
        self.thread.join()
        self.look()
        # Asked politely, webrain takes its browsers with it.
        self.send(signal.SIGTERM)
        deadline = time.monotonic() + TIME_TO_EXIT
        while self.living and time.monotonic() < deadline:
            time.sleep(LOOK_EVERY)
            self.look()
        self.send(signal.SIGKILL)
        for process in self.started:
            process.wait()

    def add(self, process: "subprocess.Popen[bytes]") -> None:
        with self.lock:
            self.started.append(process)
            self.living[process.pid] = os.pidfd_open(process.pid)

    def send(self, number: int) -> None:
        with self.lock:
            for descriptor in self.living.values():
                with suppress(ProcessLookupError):
                    signal.pidfd_send_signal(descriptor, number)

    def keep_watch(self) -> None:
        start = time.monotonic()
        while not self.over.wait(LOOK_EVERY):
            self.look()
            if time.monotonic() - start > self.seconds:
                self.breach = self.breach or f"ended past the cap of {self.seconds:.0f} s"
            if self.breach:
                self.send(signal.SIGKILL)

    def running(self) -> int:
        self.look()
        return len(self.living)

    def is_program(self, pid: int) -> bool:
        with suppress(OSError):
            return os.path.samefile(f"/proc/{pid}/exe", self.program)
        return False

    def look(self) -> None:
        with self.lock:
            for pid in list(self.living):
                peak = peak_kb(pid)
                # A child is the program too between its fork and its turning into a browser.
                if peak is None or not self.is_program(pid):
                    os.close(self.living.pop(pid))
                    continue
                self.peak_mb = max(self.peak_mb, peak >> 10)
                for child in children(pid):
                    with suppress(OSError):
                        if child not in self.living and self.is_program(child):
                            self.living[child] = os.pidfd_open(child)
        if self.peak_mb > self.mb:
            self.breach = self.breach or f"ended past the cap of {self.mb} MB"


def peak_kb(pid: int) -> int | None:
    """The most that the process has held so far, by the kernel's count; nothing once it has ended."""
    with suppress(OSError):
        if found := re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text()):
            return int(found[1])
    return None


def children(pid: int) -> list[int]:
    with suppress(OSError):
        return [
            int(child)
            for task in Path(f"/proc/{pid}/task").iterdir()
            for child in (task / "children").read_text().split()
        ]
    return []
