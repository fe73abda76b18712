import random
import re
from pathlib import Path

import pytest

from gen_ops.output.differences import describe


def patched(old, diff):
    new, done = [], 0
    for line in diff.splitlines()[3:]:
        if hunk := re.match(r"@@ -(\d+),(\d+)", line):
            start = int(hunk[1]) - (hunk[2] != "0")
            new, done = new + old[done:start], start
            continue
        if line[0] != "+":
            assert old[done] == line[1:]
            done += 1
        if line[0] != "-":
            new.append(line[1:])
    return new + old[done:]


@pytest.mark.parametrize("seed", range(30))
def test_a_diff_turns_the_old_file_into_the_new(seed):
    chance = random.Random(seed)
    variety = chance.choice([3, 100, 10_000])
    old = [str(chance.randrange(variety)) for _ in range(chance.choice([0, 5, 600]))]
    new = old.copy()
    for _ in range(chance.randrange(20)):
        start = chance.randint(0, len(new))
        new[start : start + chance.randrange(9)] = chance.sample(old, len(old))[:3]
    texts = ("".join(f"{line}\n" for line in lines).encode() for lines in (old, new))
    assert patched(old, describe(Path("a"), *texts)) == new
