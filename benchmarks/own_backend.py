"""The time that a call takes through a user's backend that does nothing."""

from typing import Any

from measuring import in_turns, timed

from gen_ops.runtime import Backend, Node
from gen_ops_lib import array_ops, math_ops, nn_ops


class Tensor:
    dtype = "float32"


x = Tensor()


class Idle(Backend):
    def dtype_of(self, value: Any) -> str | None:
        return value.dtype if type(value) is Tensor else None

    def convert(self, value: Any, dtype: str) -> Tensor:
        return Tensor()

    def execute(self, node: Node) -> Any:
        return (x, x) if node.op == "TopKV2" else x


CALLS = {
    "two tensors": lambda: math_ops.add(x, x),
    "two tensors and two attrs": lambda: math_ops.mat_mul(x, x, transpose_a=True),
    "a tensor and a Python number": lambda: math_ops.add(x, 1.0),
    "a list and a Python number": lambda: array_ops.concat([x, x], 0),
    "two outputs and a Python number": lambda: nn_ops.top_k(x, 1),
}


def main() -> None:
    with Idle():
        medians = in_turns(101, *(timed(call, 300) for call in CALLS.values()))
    for name, seconds in zip(CALLS, medians):
        print(f"{name:40}{seconds * 1e6:9.1f} us")


if __name__ == "__main__":
    main()
