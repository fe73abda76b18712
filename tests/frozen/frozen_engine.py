from gen_ops.runtime import Kernels

Tensor = TensorLike = float

backend = Kernels()
backend.register("SoftShrink")(lambda x, *, lambda_: x - lambda_)
