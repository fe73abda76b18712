"""The names that PyTorch knows. Tests compare each table with PyTorch's own."""

import re

TYPES = {
    "Any": "AnyType",
    "AnyClassType": "AnyClassType",
    "AnyEnumType": "AnyEnumType",
    "Capsule": "CapsuleType",
    "ConstQuantizerPtr": "IntType",
    "Device": "DeviceObjType",
    "DeviceIndex": "IntType",
    "Generator": "GeneratorType",
    "Layout": "LayoutType",
    "MemoryFormat": "MemoryFormatType",
    "None": "NoneType",
    "NoneType": "NoneType",
    "QScheme": "QSchemeType",
    "Quantizer": "QuantizerType",
    "Scalar": "NumberType",
    "ScalarType": "ScalarTypeType",
    "Storage": "StorageType",
    "Stream": "StreamObjType",
    "SymBool": "SymBoolType",
    "SymInt": "SymIntType",
    "Tensor": "TensorType",
    "bool": "BoolType",
    "complex": "ComplexType",
    "float": "FloatType",
    "int": "IntType",
    "str": "StringType",
}
"""The kind of each type that is one word."""

_DTYPES = """
    uint8 int8 int16 int32 int64 float16 float32 float64 complex32 complex64 complex128
    bool qint8 quint8 qint32 bfloat16 quint4x2 quint2x4 bits1x8 bits2x4 bits4x2 bits8
    bits16 float8_e5m2 float8_e4m3fn float8_e5m2fnuz float8_e4m3fnuz uint16 uint32 uint64
    uint1 uint2 uint3 uint4 uint5 uint6 uint7 int1 int2 int3 int4 int5 int6 int7
    float8_e8m0fnu float4_e2m1fn_x2
"""
_LAYOUTS = """
    strided sparse_coo sparse_csr _mkldnn sparse_csc sparse_bsr sparse_bsc jagged
"""
_MEMORY_FORMATS = "contiguous_format preserve_format channels_last channels_last_3d"
ENUMS = {
    "ScalarTypeType": dict(enumerate(_DTYPES.split())),
    "LayoutType": dict(enumerate(_LAYOUTS.split())),
    "MemoryFormatType": dict(enumerate(_MEMORY_FORMATS.split())),
}
"""By kind, the name of each number."""

CONSTANTS = {
    "Mean": 1,
    "complex": 9,
    "contiguous_format": 0,
    "float": 6,
    "long": 4,
    "strided": 0,
}
"""Words that stand for a number in a default of any type."""

DTYPE_CONSTANTS = {
    **{name: number for number, name in ENUMS["ScalarTypeType"].items()},
    "bit": 30,
    "cdouble": 10,
    "cfloat": 9,
    "chalf": 8,
    "double": 7,
    "half": 5,
    "int": 3,
    "short": 2,
}
"""Words that do so only in the default of a `ScalarType`."""

DEVICE = re.compile(
    "(cpu|cuda|fpga|hip|hpu|ideep|ipu|lazy|maia|meta|mkldnn|mps|mtia|opencl|opengl"
    "|privateuseone|ve|vulkan|xla|xpu)(:(0|[1-9][0-9]{0,8}))?"
)

TAKES_NUMBERS = re.compile(
    "(add|copy|div|divide|floor_divide|mul|multiply|sub|subtract|true_divide)_?"
    "|_conj|_to_copy|to"
)
"""The ops of `aten` that take a Python number for a tensor, which no schema says."""
