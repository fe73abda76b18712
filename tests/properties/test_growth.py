"""Work grows with the input. It is counted in calls, which no load on a machine changes."""

import cProfile
import pstats
from pathlib import Path

import pytest
from helpers import write

COMMAND = "generate", "a.yaml", "-o", "pkg", "--no-cache"
OP = "{name: Op#, attrs: [{name: k, type: int, default: 1}]}"


def rows(row, count):
    return "[" + ",\n ".join(row.replace("#", str(n)) for n in range(count)) + "]"


CASES = {
    "stale": lambda n: f"ops: {rows(OP.replace('1', '2'), n)}",
    "modules": lambda n: f"ops: {rows('{name: A#, endpoints: [m#.f]}', n)}",
    "overrides": lambda n: f"ops: {rows(OP, n)}\noverrides: {rows('{name: Opp#}', n)}",
    "members": lambda n: f"ops: [{{name: A, attrs: {rows('{name: a#, type: int}', n)}}}]\n"
    f"overrides: [{{name: A, attrs: {rows('{name: aa#}', n)}}}]",
}


@pytest.mark.slow
@pytest.mark.parametrize("case", CASES)
def test_calls_grow_with_the_input(cli, case):
    calls = []
    for count in (100, 200, 400):
        write(Path("a.yaml"), f"ops: {rows(OP, count)}")
        cli(*COMMAND)
        write(Path("a.yaml"), CASES[case](count))
        with cProfile.Profile() as profile:
            assert cli(*COMMAND, "--check").status
        calls.append(pstats.Stats(profile).total_calls)
    assert calls[2] - calls[1] < 2.2 * (calls[1] - calls[0])


def test_the_last_of_many_slips_still_gets_its_hint(refusal):
    assert "did you mean 'Op199'" in refusal(CASES["overrides"](200))
