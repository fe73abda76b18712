import re
import sys

import pytest
from helpers import python, write

CALLER = """\
from gen_ops_lib import linalg, math_ops, nn_ops

fine = nn_ops.top_k(linalg.matmul([[1.0]], [[1.0]]), 1).indices.shape
math_ops.mat_mul([[1.0]], [[1.0]], transpose_c=True)
nn_ops.leaky_relu([1.0], alpha="steep")
nn_ops.conv2d([1.0], [1.0], padding="same")
print(nn_ops.top_k([1.0], 1).indexes)
math_ops.inv([1.0])
"""


@pytest.mark.slow
@pytest.mark.parametrize(
    "command",
    [
        ["mypy", "--strict", "--enable-error-code=deprecated"],
        ["pyright", "--pythonpath", sys.executable],
    ],
    ids=lambda command: command[0],
)
def test_mistakes_in_a_caller_are_caught(command, tmp_path):
    write(tmp_path / "caller.py", CALLER)
    write(tmp_path / "pyrightconfig.json", '{"reportDeprecated": "error"}')
    report = python("-m", *command, "caller.py", cwd=tmp_path, status=1)
    assert set(re.findall(r"caller.py:(\d+):.* error", report)) == set("45678")
