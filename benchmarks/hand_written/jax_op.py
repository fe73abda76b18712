"""`rms_norm` for JAX."""

import ctypes
from functools import partial
from pathlib import Path

import jax
import numpy as np

_library = ctypes.CDLL(str(Path(__file__).with_name("libjax_op.so")))
jax.ffi.register_ffi_target("rms_norm", jax.ffi.pycapsule(_library.RmsNorm))
jax.ffi.register_ffi_target("rms_norm_grad", jax.ffi.pycapsule(_library.RmsNormGrad))


@partial(jax.jit, static_argnames="eps")
def rms_norm(x: jax.Array, weight: jax.Array, *, eps: float = 1e-5) -> jax.Array:
    return _rms_norm(x, weight, eps)


def _like(x):
    return jax.ShapeDtypeStruct(x.shape, x.dtype)


@partial(jax.custom_vjp, nondiff_argnums=(2,))
def _rms_norm(x, weight, eps):
    call = jax.ffi.ffi_call("rms_norm", _like(x), vmap_method="sequential")
    return call(x, weight, eps=np.float64(eps))


def _forward(x, weight, eps):
    return _rms_norm(x, weight, eps), (x, weight)


def _backward(eps, saved, dy):
    x, weight = saved
    results = _like(x), _like(weight)
    call = jax.ffi.ffi_call("rms_norm_grad", results, vmap_method="sequential")
    return tuple(call(dy, x, weight, eps=np.float64(eps)))


_rms_norm.defvjp(_forward, _backward)
