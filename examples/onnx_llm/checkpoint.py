"""Reads a Hugging Face checkpoint without loading its weights."""

import json
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import ml_dtypes
import numpy as np
from numpy.typing import NDArray

DTYPES = {"F32": np.float32, "F16": np.float16, "BF16": ml_dtypes.bfloat16}


def read_config(folder: Path) -> SimpleNamespace:
    config = json.loads((folder / "config.json").read_text("utf-8"))
    config |= config.get("rope_parameters") or {}
    plain = {
        "model_type": "llama",
        "hidden_act": "silu",
        "attention_bias": False,
        "mlp_bias": False,
        "rope_scaling": None,
        "rope_type": "default",
    }
    for key, value in plain.items():
        if config.get(key, value) != value:
            raise ValueError(f"this example needs {key}={value!r}, not {config[key]!r}")
    head_dim = config["hidden_size"] // config["num_attention_heads"]
    return SimpleNamespace(**{"head_dim": head_dim, "rope_theta": 10000.0, **config})


def map_weights(folder: Path) -> dict[str, NDArray[Any]]:
    """Read-only views of the files. The safetensors package would copy them."""
    weights: dict[str, NDArray[Any]] = {}
    for path in sorted(folder.glob("*.safetensors")):
        file = np.memmap(path, np.uint8, "r")
        header_end = 8 + int.from_bytes(file[:8].tobytes(), "little")
        header = json.loads(file[8:header_end].tobytes())
        header.pop("__metadata__", None)
        for name, entry in header.items():
            data = file[header_end:][slice(*entry["data_offsets"])]
            weights[name] = data.view(DTYPES[entry["dtype"]]).reshape(entry["shape"])
    return weights
