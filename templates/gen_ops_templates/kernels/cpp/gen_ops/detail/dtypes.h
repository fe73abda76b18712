// What the dtypes are called, and how large they are.
#pragma once

#include <algorithm>

#include "gen_ops/detail/table.h"

namespace gen_ops::detail {

inline const char* name_of(DType dtype) {
  static constexpr const char* kNames[] = {
      "bool",      "int8",       "int16",        "int32",   "int64",
      "uint8",     "float16",    "bfloat16",     "float32", "float64",
      "complex64", "complex128", "another dtype"};
  return kNames[static_cast<int>(dtype)];
}

inline int64_t item_size(DType dtype) {
  static constexpr int kSizes[] = {1, 1, 2, 4, 8, 1, 2, 2, 4, 8, 8, 16, 0};
  return kSizes[static_cast<int>(dtype)];
}

// An engine's own numbers for the dtypes.
struct DTypeCodes {
  int32_t codes[kDTypeCount];

  constexpr int32_t operator[](DType dtype) const {
    return codes[static_cast<int>(dtype)];
  }
  DType find(int64_t code) const {
    return static_cast<DType>(std::find(codes, codes + kDTypeCount, code) - codes);
  }
};

inline bool contains(Span<const DType> dtypes, DType dtype) {
  return std::find(dtypes.begin(), dtypes.end(), dtype) != dtypes.end();
}

// The dtypes that a tensor of an op may have.
inline Span<const DType> allowed_dtypes(const Op& op, const TensorSpec& tensor) {
  if (tensor.type == kNone) return {&tensor.dtype, 1};
  return op.types[tensor.type].allowed;
}

// `types` has a dtype for each of the op's types.
inline DType dtype_of(const TensorSpec& tensor, Span<const DType> types) {
  return tensor.type == kNone ? tensor.dtype : types[tensor.type];
}

}  // namespace gen_ops::detail
