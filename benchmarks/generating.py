"""Whole runs of gen-ops, against a process that runs TensorFlow's generator.

Give it the corpus's folder, or set GEN_OPS_CORPUS; see CONTRIBUTING.md.
"""

import itertools
import os
import re
import shutil
import sys
import tempfile
from pathlib import Path

from measuring import Process, compile_packages, gen_ops_command, in_turns, report, run

_PEER = """
import sys, time
# TensorFlow imports these if they are installed, which would flatter gen-ops.
sys.modules["jax"] = sys.modules["scipy"] = None
from tensorflow.python.client import pywrap_tf_session as api
from tensorflow.python.framework._pywrap_python_op_gen import GetPythonWrappers
start = time.perf_counter()
GetPythonWrappers(api.TF_GetBuffer(api.TF_GetAllOpList()))
print(time.perf_counter() - start)
"""


def generate(source: Path, output: Path, *flags: str) -> list[str]:
    return gen_ops_command(
        "generate", source, "-o", output, "--backend=tensorflow", *flags
    )


def cold(source: Path, black_settings: str = "") -> Process:
    output = source.with_name("cold")
    if black_settings:
        output = source.with_name("styled") / "cold"
        output.parent.mkdir()
        output.with_name("pyproject.toml").write_text(f"[tool.black]\n{black_settings}")
    command = generate(source, output, "--no-cache")
    return Process(command, lambda: shutil.rmtree(output, ignore_errors=True))


def against_tensorflow(opdefs: Path) -> None:
    file, edits = opdefs / "ops.yaml", itertools.count()
    text = file.read_text("utf-8")

    def edit() -> None:
        changed = text.replace("    summary: C", f"    summary: {next(edits)} C", 1)
        file.write_text(changed, "utf-8")

    cached = generate(opdefs, opdefs.with_name("cached"))
    run(cached)
    first, peer = cold(opdefs), Process([sys.executable, "-c", _PEER])
    wide = cold(opdefs, "line-length = 100")
    times = in_turns(7, peer, first, Process(cached), Process(cached, edit), wide)
    report("cold", times[1], times[0], "s", "0.33x")
    report("cold, peak memory", first.megabytes, peer.megabytes, "MB", "300 MB")
    report("nothing changed", times[2], times[0], "s", "0.025x")
    report("one op edited", times[3], times[0], "s", "0.4x")
    report("line-length = 100, against cold", times[4], times[1], "s", "1.3x")
    print(f"Of the peer's time, {float(run(peer.command)):.2f} s is generating.")


def ten_times_the_ops(opdefs: Path) -> None:
    body = (opdefs / "ops.yaml").read_text("utf-8").partition("\nops:\n")[2]
    # Endpoints are dropped, so that the copies do not claim one another's names.
    body = re.sub(r"(?m)^    endpoints:.*\n(?:      .*\n)*", "", body)
    copies = [re.sub(r"(?m)^  - name: ", f"  - name: V{n}", body) for n in range(10)]
    layouts = {"base": copies[:1], "one file": ["".join(copies)], "ten files": copies}
    sides = []
    for name, texts in layouts.items():
        folder = opdefs.with_name(name)
        folder.mkdir()
        for number, text in enumerate(texts):
            (folder / f"ops{number}.yaml").write_text("ops:\n" + text, "utf-8")
        sides.append(cold(folder))
    times = in_turns(3, *sides)
    for name, side, seconds in list(zip(layouts, sides, times))[1:]:
        report(f"10x ops in {name}", seconds, times[0], "s", "12x")
        report("  peak memory", side.megabytes, sides[0].megabytes, "MB", "10x")


def main(corpus: Path) -> None:
    compile_packages("black", "jinja2", "yaml", "tensorflow")
    with tempfile.TemporaryDirectory() as name:
        os.environ["XDG_CACHE_HOME"] = name
        opdefs = Path(name, "opdefs")
        sources = corpus / "ops-2.21.pbtxt", "--api-defs", corpus / "base_api"
        run(gen_ops_command("import", "tensorflow", *sources, "-o", opdefs))
        bundled = cold(
            Path(shutil.copytree(Path(__file__).parents[1] / "opdefs", Path(name, "b")))
        )
        print(
            f"bundled library: {in_turns(7, bundled)[0]:.2f} s, {bundled.megabytes:.0f} MB"
        )
        against_tensorflow(opdefs)
        ten_times_the_ops(opdefs)


if __name__ == "__main__":
    main(Path(sys.argv[1] if sys.argv[1:] else os.environ["GEN_OPS_CORPUS"]))
