from pathlib import Path
from typing import NamedTuple

import pytest
import yaml
from helpers import write


class CppImport(NamedTuple):
    status: int
    ops: dict
    """By `namespace::name`."""
    said: str

    def orders(self):
        return {key: op.get("order") for key, op in self.ops.items()}


@pytest.fixture
def import_cpp(cli):
    """Imports text or bytes as `ops.cpp`, with any further arguments."""

    def call(source, *arguments):
        if isinstance(source, bytes):
            Path("ops.cpp").write_bytes(source)
        else:
            write(Path("ops.cpp"), source.removeprefix("\n"))
        for old in Path("opdefs").glob("*"):
            old.unlink()
        status, _, said = cli("import", "torch", "ops.cpp", *arguments, "-o", "opdefs")
        ops = {
            f"{op['domain']}::{op['name']}": op
            for path in sorted(Path("opdefs").glob("*.yaml"))
            for op in yaml.safe_load(path.read_bytes())["ops"]
        }
        return CppImport(status, ops, said)

    return call
