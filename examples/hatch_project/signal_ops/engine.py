"""The kernels. The package is standalone, so they use its own copy of the runtime."""

from collections.abc import Sequence
from statistics import fmean

from .generated.gen_ops.runtime import Kernels

Tensor = list[float]
TensorLike = Sequence[float]

backend = Kernels()


@backend.register("MovingAverage")
def moving_average(samples: TensorLike, *, window: int) -> Tensor:
    starts = range(len(samples) - window + 1)
    return [fmean(samples[start : start + window]) for start in starts]
