// The part of XLA's C interface for foreign functions that the adapter uses. A struct
// that XLA allocates is declared only as far as the adapter reads it.
#pragma once

#include <cstddef>
#include <cstdint>

#include "gen_ops/detail/dtypes.h"

namespace gen_ops::jax {

// The oldest version that will do. XLA refuses one that is newer than its own.
constexpr int kMajorVersion = 0;
constexpr int kMinorVersion = 1;

constexpr detail::DTypeCodes kDTypes = {{1, 2, 3, 4, 5, 6, 10, 16, 11, 12, 15, 18}};
constexpr int kMetadataExtension = 1;
constexpr int kInvalidArgument = 3;
constexpr int kExecuteStage = 3;
constexpr int kBufferOperand = 1;
constexpr int kArrayAttr = 1;
constexpr int kStringAttr = 4;

struct Error;
struct ExecutionContext;

struct Extension {
  size_t struct_size;
  int type;
  Extension* next;
};

struct Version {
  size_t struct_size;
  Extension* extension_start;
  int major_version;
  int minor_version;
};

struct Metadata {
  size_t struct_size;
  Version api_version;
  uint32_t traits;
};

struct MetadataExtension {
  Extension extension_base;
  Metadata* metadata;
};

struct Operand {
  size_t struct_size;
  Extension* extension_start;
  int dtype;
  void* data;
  int64_t rank;
  int64_t* dims;
};

// The arguments of a call, or its results.
struct Operands {
  size_t struct_size;
  Extension* extension_start;
  int64_t size;
  int* types;
  void** items;
};

struct Text {
  const char* ptr;
  size_t len;
};

struct Array {
  int dtype;
  size_t size;
  void* data;
};

struct Attrs {
  size_t struct_size;
  Extension* extension_start;
  int64_t size;
  int* types;
  Text** names;
  void** attrs;
};

struct CreateError {
  size_t struct_size;
  Extension* extension_start;
  const char* message;
  int errc;
};

struct DestroyError {
  size_t struct_size;
  Extension* extension_start;
  Error* error;
};

struct Schedule {
  size_t struct_size;
  Extension* extension_start;
  ExecutionContext* ctx;
  void (*task)(void*);
  void* data;
};

struct CountThreads {
  size_t struct_size;
  Extension* extension_start;
  ExecutionContext* ctx;
  int64_t* num_threads;
};

struct Api {
  size_t struct_size;
  Extension* extension_start;
  Version api_version;
  const void* internal_api;
  Error* (*XLA_FFI_Error_Create)(CreateError*);
  void* unused_0;
  void (*XLA_FFI_Error_Destroy)(DestroyError*);
  void* unused_1[8];
  Error* (*XLA_FFI_ThreadPool_Schedule)(Schedule*);
  Error* (*XLA_FFI_ThreadPool_NumThreads)(CountThreads*);
};

struct CallFrame {
  size_t struct_size;
  Extension* extension_start;
  const Api* api;
  ExecutionContext* ctx;
  int stage;
  Operands args;
  Operands rets;
  Attrs attrs;
};

using Handler = Error* (*)(CallFrame*);

}  // namespace gen_ops::jax
