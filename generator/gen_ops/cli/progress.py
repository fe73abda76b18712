"""One line on a terminal that says what a slow import is doing."""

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
    """Shows nothing for a quick run or in a log, and clears its line at the end."""

    def __init__(self) -> None:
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

    def _draw(self) -> None:
        start, shown = time.monotonic(), ""
        while not self._is_over.wait(_TICK_SECONDS):
            seconds = time.monotonic() - start
            text = f"[{seconds:.0f} s] {self._line}"
            text = text[: shutil.get_terminal_size().columns - 1]
            if self._line and seconds >= _QUIET_SECONDS and text != shown:
                print(f"\r{text:{len(shown)}}", end="", file=sys.stderr, flush=True)
                shown = text
        if shown:
            print(f"\r{'':{len(shown)}}\r", end="", file=sys.stderr, flush=True)
