"""The adapters declare what they use of each engine. This holds that to its real header."""

import importlib.util
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from helpers import ROOT, program, write

pytestmark = pytest.mark.slow

CPP = ROOT / "templates/gen_ops_templates/kernels/cpp"
DTYPES = {
    "jax": "XLA_FFI_DataType_",
    "tensorflow": "TF_",
    "onnxruntime": "ONNX_TENSOR_ELEMENT_DATA_TYPE_",
}
DTYPE_NAMES = {
    "jax": "PRED S8 S16 S32 S64 U8 F16 BF16 F32 F64 C64 C128",
    "tensorflow": "BOOL INT8 INT16 INT32 INT64 UINT8 HALF BFLOAT16 FLOAT DOUBLE COMPLEX64 COMPLEX128",
    "onnxruntime": "BOOL INT8 INT16 INT32 INT64 UINT8 FLOAT16 BFLOAT16 FLOAT DOUBLE COMPLEX64 COMPLEX128",
}
CONSTANTS = {
    "kAbiVersion": "TORCH_VERSION_2_10_0",
    "kMajorVersion": "XLA_FFI_API_MAJOR",
    "kMinorVersion": "1 && XLA_FFI_API_MINOR >= 1",
    "kMetadataExtension": "XLA_FFI_Extension_Metadata",
    "kExecuteStage": "XLA_FFI_ExecutionStage_EXECUTE",
    "kBufferOperand": "XLA_FFI_ArgType_BUFFER && kBufferOperand == XLA_FFI_RetType_BUFFER",
    "kArrayAttr": "XLA_FFI_AttrType_ARRAY",
    "kStringAttr": "XLA_FFI_AttrType_STRING",
    "jax::kInvalidArgument": "XLA_FFI_Error_Code_INVALID_ARGUMENT",
    "kOk": "TF_OK",
    "tensorflow::kInvalidArgument": "TF_INVALID_ARGUMENT",
    "kApiVersion": "20 && ORT_API_VERSION >= 20",
    "kAnyDType": "ONNX_TENSOR_ELEMENT_DATA_TYPE_UNDEFINED",
    "onnxruntime::kInvalidArgument": "ORT_INVALID_ARGUMENT",
    "kRequired": "INPUT_OUTPUT_REQUIRED",
    "kOptional": "INPUT_OUTPUT_OPTIONAL",
    "kVariadic": "INPUT_OUTPUT_VARIADIC",
    "kDefaultMemory": "OrtMemTypeDefault",
}
# By our name for a struct, theirs, with any field that is called otherwise.
STRUCTS = {
    "Extension": ["XLA_FFI_Extension_Base"],
    "Version": ["XLA_FFI_Api_Version"],
    "Metadata": ["XLA_FFI_Metadata"],
    "MetadataExtension": ["XLA_FFI_Metadata_Extension"],
    "Operand": ["XLA_FFI_Buffer"],
    "Operands": ["XLA_FFI_Args items=args", "XLA_FFI_Rets items=rets"],
    "Text": ["XLA_FFI_ByteSpan"],
    "Array": ["XLA_FFI_Array"],
    "Attrs": ["XLA_FFI_Attrs"],
    "CreateError": ["XLA_FFI_Error_Create_Args"],
    "DestroyError": ["XLA_FFI_Error_Destroy_Args"],
    "Schedule": ["XLA_FFI_ThreadPool_Schedule_Args"],
    "CountThreads": ["XLA_FFI_ThreadPool_NumThreads_Args"],
    "Api": ["XLA_FFI_Api"],
    "CallFrame": ["XLA_FFI_CallFrame"],
    "CustomOp": ["OrtCustomOp"],
    "ApiBase": ["OrtApiBase"],
}
HEADERS = {
    "torch": ["torch/csrc/stable/c/shim.h"],
    "jax": ["xla/ffi/api/c_api.h"],
    "tensorflow": ["tensorflow/c/kernels.h", "tensorflow/c/ops.h"],
    "onnxruntime": ["onnxruntime/core/session/onnxruntime_c_api.h"],
}


def include_folder(engine):
    if engine == "onnxruntime":  # its wheel has no headers, so .ci/run puts them here
        folder = Path(sys.prefix, "onnxruntime/include")
        return folder if folder.is_dir() else pytest.skip("onnxruntime-cpp is absent")
    spec = importlib.util.find_spec("jaxlib" if engine == "jax" else engine)
    spec or pytest.skip(f"{engine} is not installed")
    return Path(spec.origin).parent / "include"


def assertions(engine, header):
    """One for each function, slot, field and constant that the header declares."""
    for name in re.findall(r"GEN_OPS_FUNCTION\(\s*(\w+),", header):
        yield f"SAME_TYPE(Api::{name}, &::{name});"
    for position, name in re.findall(r"GEN_OPS_SLOT\(\s*(\d+),\s*(\w+),", header):
        yield f"static_assert(offsetof(OrtApi, {name}) == {position} * sizeof(void*));"
        yield f"SAME_TYPE(Api::{name}, OrtApi::{name});"
    for struct, body in re.findall(r"(?ms)^struct (\w+) \{(.*?)^\};", header):
        if "GEN_OPS_" in body:
            continue
        for theirs, *renames in map(str.split, STRUCTS[struct]):
            for line in re.sub("//.*", "", body).split(";")[:-1]:
                field = re.search(r"\(\*(\w+)\)|(\w+)(?:\[\d+\])?$", line)
                field = field[1] or field[2]
                other = dict(pair.split("=") for pair in renames).get(field, field)
                if field == "GetApi":  # it gives the table of slots as an array
                    yield f"static_assert(offsetof({theirs}, GetApi) == 0);"
                elif not field.startswith("unused"):
                    yield f"SAME_FIELD({struct}, {field}, {theirs}, {other});"
    for name in re.findall(r"constexpr u?int\w* (\w+)", header):
        yield f"static_assert({name} == {CONSTANTS.get(name) or CONSTANTS[f'{engine}::{name}']});"
    for index, name in enumerate(DTYPE_NAMES.get(engine, "").split()):
        yield f"static_assert(kDTypes.codes[{index}] == {DTYPES[engine]}{name});"


def compile_checks(engine, cpp, folder):
    header = (cpp / f"gen_ops/adapters/{engine}_api.h").read_text("utf-8")
    checks = list(assertions(engine, header))
    assert len(checks) > 30
    names = [*HEADERS[engine], f"gen_ops/adapters/{engine}_api.h", "same_abi.h"]
    lines = [
        *(f'#include "{name}"' for name in names),
        f"namespace gen_ops::{engine} {{",
    ]
    write(folder / "checks.cc", "\n".join([*lines, *checks, "}"]))
    write(folder / "op_count.h", "constexpr unsigned long kOpCount = 1;")
    folders = include_folder(engine), cpp, Path(__file__).parent, folder
    command = [
        program("g++"),
        "-std=c++20",
        "-fsyntax-only",
        "-fpermissive",
        "-w",
        folder / "checks.cc",
    ]
    return subprocess.run(
        [*command, *(f"-I{each}" for each in folders)],
        capture_output=True,
        text=True,
        check=False,
        env={**os.environ, "LC_ALL": "C"},
    )


@pytest.mark.parametrize("engine", HEADERS)
def test_each_declaration(engine, tmp_path):
    process = compile_checks(engine, CPP, tmp_path)
    assert process.returncode == 0, process.stderr


@pytest.mark.parametrize(
    ("engine", "right", "wrong"),
    [
        ("torch", "Error(Tensor*, int64_t*)", "Error(Tensor*, int32_t*)"),
        ("jax", "unused_1[8]", "unused_1[7]"),
        ("tensorflow", "{{10, 6, 5", "{{10, 5, 6"),
        ("onnxruntime", "SLOT(88,", "SLOT(89,"),
    ],
)
def test_a_planted_fault_is_found(engine, right, wrong, tmp_path):
    header = shutil.copytree(CPP, tmp_path / "cpp") / f"gen_ops/adapters/{engine}_api.h"
    header.write_text(header.read_text("utf-8").replace(right, wrong), "utf-8")
    process = compile_checks(engine, tmp_path / "cpp", tmp_path)
    assert "static assertion failed" in process.stderr
