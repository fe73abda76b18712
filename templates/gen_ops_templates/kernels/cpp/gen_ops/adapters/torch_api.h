// The part of PyTorch's stable C interface that the adapter uses.
#pragma once

#include "gen_ops/adapters/plumbing.h"

namespace gen_ops::torch {

struct Tensor;
struct List;
struct String;
struct Library;
// Zero for success.
using Error = int32_t;
// One argument or result: a number's bits, or a pointer that the receiver must free.
using Slot = uint64_t;
using BoxedKernel = void (*)(Slot* stack, uint64_t arguments, uint64_t results);
using RangeFunction = void (*)(int64_t first, int64_t last, void* state);

// PyTorch fills the slots as this version, 2.10, did.
constexpr uint64_t kAbiVersion = 0x020A'0000'0000'0000;

struct Api : detail::LoadedLibrary {
  using LoadedLibrary::LoadedLibrary;

  GEN_OPS_FUNCTION(aoti_torch_dtype_bool, int32_t());
  GEN_OPS_FUNCTION(aoti_torch_dtype_int8, int32_t());
  GEN_OPS_FUNCTION(aoti_torch_dtype_int16, int32_t());
  GEN_OPS_FUNCTION(aoti_torch_dtype_int32, int32_t());
  GEN_OPS_FUNCTION(aoti_torch_dtype_int64, int32_t());
  GEN_OPS_FUNCTION(aoti_torch_dtype_uint8, int32_t());
  GEN_OPS_FUNCTION(aoti_torch_dtype_float16, int32_t());
  GEN_OPS_FUNCTION(aoti_torch_dtype_bfloat16, int32_t());
  GEN_OPS_FUNCTION(aoti_torch_dtype_float32, int32_t());
  GEN_OPS_FUNCTION(aoti_torch_dtype_float64, int32_t());
  GEN_OPS_FUNCTION(aoti_torch_dtype_complex64, int32_t());
  GEN_OPS_FUNCTION(aoti_torch_dtype_complex128, int32_t());
  GEN_OPS_FUNCTION(aoti_torch_device_type_cpu, int32_t());
  GEN_OPS_FUNCTION(aoti_torch_layout_strided, int32_t());

  GEN_OPS_FUNCTION(aoti_torch_is_defined, Error(Tensor*, bool*));
  GEN_OPS_FUNCTION(aoti_torch_is_contiguous, Error(Tensor*, bool*));
  GEN_OPS_FUNCTION(aoti_torch_get_device_type, Error(Tensor*, int32_t*));
  GEN_OPS_FUNCTION(aoti_torch_get_layout, Error(Tensor*, int32_t*));
  GEN_OPS_FUNCTION(aoti_torch_get_dtype, Error(Tensor*, int32_t*));
  GEN_OPS_FUNCTION(aoti_torch_get_dim, Error(Tensor*, int64_t*));
  GEN_OPS_FUNCTION(aoti_torch_get_sizes, Error(Tensor*, int64_t**));
  GEN_OPS_FUNCTION(aoti_torch_get_strides, Error(Tensor*, int64_t**));
  GEN_OPS_FUNCTION(aoti_torch_get_storage_offset, Error(Tensor*, int64_t*));
  GEN_OPS_FUNCTION(aoti_torch_get_storage_size, Error(Tensor*, int64_t*));
  GEN_OPS_FUNCTION(torch_get_const_data_ptr, Error(Tensor*, const void**));
  GEN_OPS_FUNCTION(torch_get_mutable_data_ptr, Error(Tensor*, void**));
  GEN_OPS_FUNCTION(aoti_torch_empty_strided,
                   Error(int64_t rank, const int64_t* sizes, const int64_t* strides,
                         int32_t dtype, int32_t device, int32_t device_index,
                         Tensor**));
  GEN_OPS_FUNCTION(aoti_torch_copy_, Error(Tensor* to, Tensor* from, int32_t is_async));
  GEN_OPS_FUNCTION(aoti_torch_delete_tensor_object, Error(Tensor*));

  GEN_OPS_FUNCTION(torch_list_size, Error(List*, size_t*));
  GEN_OPS_FUNCTION(torch_list_get_item, Error(List*, size_t, Slot*));
  GEN_OPS_FUNCTION(torch_delete_list, Error(List*));
  GEN_OPS_FUNCTION(torch_string_length, Error(String*, size_t*));
  GEN_OPS_FUNCTION(torch_string_c_str, Error(String*, const char**));
  GEN_OPS_FUNCTION(torch_delete_string, Error(String*));

  GEN_OPS_FUNCTION(torch_parallel_for, Error(int64_t first, int64_t last, int64_t grain,
                                             RangeFunction, void* state));

  GEN_OPS_FUNCTION(aoti_torch_library_init_fragment,
                   Error(const char* domain, const char* file, uint32_t line,
                         Library**));
  GEN_OPS_FUNCTION(aoti_torch_library_init_impl,
                   Error(const char* domain, const char* dispatch_key, const char* file,
                         uint32_t line, Library**));
  GEN_OPS_FUNCTION(aoti_torch_library_def, Error(Library*, const char* schema));
  GEN_OPS_FUNCTION(torch_library_impl, Error(Library*, const char* name, BoxedKernel,
                                             uint64_t abi_version));
};

}  // namespace gen_ops::torch
