"""Dtypes by name and by TensorFlow's number, remembered because `tf.as_dtype` is slow."""

import functools
from typing import Any

import tensorflow as tf  # type: ignore[import-untyped, unused-ignore]


@functools.cache
def dtype_named(name: str) -> Any:
    return tf.as_dtype(name)


@functools.cache
def dtype_number_of(dtype: str) -> int:
    return int(dtype_named(dtype).as_datatype_enum)


@functools.cache
def name_of(number: int) -> str:
    return str(tf.as_dtype(number).base_dtype.name)
