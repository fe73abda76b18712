"""The values of string attrs, which ONNX lists only in prose."""

import difflib
import functools
from collections.abc import Iterator
from typing import Any

from ....runtime import OpSpec
from ....runtime.toolkit import must_be
from . import registry

_POOLS = "AveragePool LpPool MaxPool"
_CONVOLUTIONS = "Conv ConvInteger ConvTranspose QLinearConv"
_CONTRIB_PADDED = (
    "ConvTransposeWithDynamicPads FusedConv MaxpoolWithMask NhwcConv NhwcFusedConv "
    "NhwcMaxPool QLinearAveragePool QLinearConv"
)
_PADDINGS = "NOTSET SAME_UPPER SAME_LOWER VALID"
_DIRECTIONS = "forward reverse bidirectional"
_ACTIVATIONS = (
    "Relu Tanh Sigmoid Affine LeakyRelu ThresholdedRelu ScaledTanh HardSigmoid Elu "
    "Softsign Softplus"
)
_COORDINATES = (
    "half_pixel half_pixel_symmetric:19- pytorch_half_pixel align_corners asymmetric "
    "tf_half_pixel_for_nn:-12 tf_crop_and_resize"
)
_TREES = "TreeEnsembleClassifier TreeEnsembleRegressor"
_SVMS = "SVMClassifier SVMRegressor"

# By domain: ops, their attr, and its values. `wrap:19-` is a value from opset 19 on.
TABLE = {
    "": [
        (f"{_POOLS} {_CONVOLUTIONS}", "auto_pad", _PADDINGS),
        ("BitShift", "direction", "LEFT RIGHT"),
        ("Cast CastLike", "round_mode", "up down nearest"),
        ("CausalConvWithState", "activation", "none silu swish"),
        ("DepthToSpace SpaceToDepth", "mode", "DCR CRD"),
        ("GRU LSTM RNN", "direction", _DIRECTIONS),
        ("GRU LSTM RNN", "activations", _ACTIVATIONS),
        ("GeGLU Gelu", "approximate", "none tanh"),
        ("GridSample", "mode", "nearest linear:20- cubic:20- bilinear:-19 bicubic:-19"),
        ("GridSample", "padding_mode", "zeros border reflection"),
        ("ImageDecoder", "pixel_format", "RGB BGR Grayscale"),
        ("LinearAttention", "update_rule", "linear gated delta gated_delta"),
        (
            "NegativeLogLikelihoodLoss SoftmaxCrossEntropyLoss",
            "reduction",
            "none sum mean",
        ),
        ("Pad", "mode", "constant reflect edge wrap:19-"),
        ("Resize", "coordinate_transformation_mode", _COORDINATES),
        ("Resize", "keep_aspect_ratio_policy", "stretch not_larger not_smaller"),
        ("Resize", "mode", "nearest linear cubic:11-"),
        ("Resize", "nearest_mode", "round_prefer_floor round_prefer_ceil floor ceil"),
        ("RoiAlign", "coordinate_transformation_mode", "half_pixel output_half_pixel"),
        ("RoiAlign", "mode", "avg max"),
        (
            "ScatterElements ScatterND",
            "reduction",
            "none add mul max:18- min:18- mean:29-",
        ),
        ("StringNormalizer", "case_change_action", "LOWER UPPER NONE"),
        ("TensorScatter", "mode", "linear circular"),
        ("TfIdfVectorizer", "mode", "TF IDF TFIDF"),
        ("Upsample", "mode", "nearest linear:7- bilinear:-6"),
    ],
    "ai.onnx.ml": [
        ("CastMap", "cast_to", "TO_FLOAT TO_STRING TO_INT64"),
        ("CastMap", "map_form", "DENSE SPARSE"),
        (
            f"LinearClassifier LinearRegressor {_SVMS} {_TREES}",
            "post_transform",
            "NONE SOFTMAX LOGISTIC SOFTMAX_ZERO PROBIT",
        ),
        ("Normalizer", "norm", "MAX L1 L2"),
        (_SVMS, "kernel_type", "LINEAR POLY RBF SIGMOID"),
        (
            _TREES,
            "nodes_modes",
            "BRANCH_LEQ BRANCH_LT BRANCH_GTE BRANCH_GT BRANCH_EQ BRANCH_NEQ LEAF",
        ),
        ("TreeEnsembleRegressor", "aggregate_function", "AVERAGE SUM MIN MAX"),
    ],
    "ai.onnx.preview.training": [("Momentum", "mode", "nesterov standard")],
    # These ops change without a new version, so only lists that never grow are here.
    "com.microsoft": [
        (_CONTRIB_PADDED, "auto_pad", _PADDINGS),
        ("AttnLSTM DynamicQuantizeLSTM", "direction", _DIRECTIONS),
        ("CropAndResize", "mode", "bilinear nearest"),
        ("GridSample", "mode", "bilinear nearest bicubic"),
        ("GridSample", "padding_mode", "zeros border reflection"),
        ("Pad", "mode", "constant reflect edge"),
    ],
}


def _listed(spec: OpSpec, attr: str) -> Iterator[tuple[str, range]]:
    """Each value of a string attr, with the opsets that have it."""
    for ops, name, values in TABLE.get(registry.domain_of(spec), ()):
        if name == attr and spec.name in ops.split():
            for entry in values.split():
                value, _, versions = entry.partition(":")
                first, _, last = versions.partition("-")
                yield value, range(int(first or 1), int(last or 2**31) + 1)


@functools.cache
def choices_of(spec: OpSpec, attr: str) -> tuple[str, ...]:
    """An attr's values in the spec's opset, or in any if it has none. Empty if unlisted."""
    return tuple(
        value
        for value, versions in _listed(spec, attr)
        if spec.version is None or spec.version in versions
    )


def first_version_with(spec: OpSpec, attr: str, value: bytes) -> int:
    found = (v.start for choice, v in _listed(spec, attr) if choice.encode() == value)
    return next(found, 1)


def check(spec: OpSpec, attr: str, value: Any) -> None:
    """Refuses an unlisted string, which some kernels would take for the default."""
    choices = choices_of(spec, attr)
    for item in value if isinstance(value, tuple) else [value]:
        text = item.decode(errors="replace") if isinstance(item, bytes) else item
        if choices and text not in choices:
            by_case = {choice.lower(): choice for choice in choices}
            close = difflib.get_close_matches(text.lower(), by_case, 1)
            hint = f"; did you mean {by_case[close[0]]!r}?" if close else ""
            wanted = f"one of {', '.join(map(repr, choices))}"
            raise ValueError(must_be(spec, spec.attr[attr].param, wanted, text) + hint)
