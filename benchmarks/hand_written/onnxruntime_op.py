"""`rms_norm` for onnxruntime."""

from pathlib import Path


def library_path() -> str:
    return str(Path(__file__).with_name("libonnxruntime_op.so"))
