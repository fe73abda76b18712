"""One line on a terminal that says what a slow import or build is doing."""

from __future__ import annotations

import shutil
import sys
import threading
import time
from typing import Self

from ..diagnostics import printable

_QUIET_SECONDS = 1.0
_TICK_SECONDS = 0.1


class Progress:
    """Shows nothing for a quick run, and clears its line at the end."""

    def __init__(self, in_logs: bool = False) -> None:
        """With `in_logs`, a stream that is no terminal gets a line for each step."""
        self._is_logged = in_logs and not sys.stderr.isatty()
        self._start = time.monotonic()
        self._line = ""
        self._is_over = threading.Event()
        self._drawer = threading.Thread(target=self._draw, daemon=True)

    def __enter__(self) -> Self:
        if sys.stderr.isatty():
            self._drawer.start()
        return self

    def __exit__(self, *exception: object) -> None:
        self._is_over.set()
        if self._drawer.is_alive():
            self._drawer.join()

    def show(self, line: str) -> None:
        self._line = " ".join(printable(line).split())
        if self._is_logged and time.monotonic() - self._start >= _QUIET_SECONDS:
            print(self._line, file=sys.stderr, flush=True)

    def _draw(self) -> None:
        shown = ""
        while not self._is_over.wait(_TICK_SECONDS):
            seconds = time.monotonic() - self._start
            text = f"[{seconds:.0f} s] {self._line}"
            text = text[: shutil.get_terminal_size().columns - 1]
            if self._line and seconds >= _QUIET_SECONDS and text != shown:
                print(f"\r{text:{len(shown)}}", end="", file=sys.stderr, flush=True)
                shown = text
        if shown:
            print(f"\r{'':{len(shown)}}\r", end="", file=sys.stderr, flush=True)
