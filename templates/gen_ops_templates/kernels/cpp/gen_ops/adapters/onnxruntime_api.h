// The part of onnxruntime's C interface that the adapter uses.
#pragma once

#include "gen_ops/detail/dtypes.h"

// Declares a member of Api, which onnxruntime has at this position of its table.
#define GEN_OPS_SLOT(position, name, ...) \
  std::add_pointer_t<__VA_ARGS__> name =  \
      reinterpret_cast<decltype(name)>(table[position])

namespace gen_ops::onnxruntime {

// That of onnxruntime 1.20. Asking for a newer one would refuse that version.
constexpr uint32_t kApiVersion = 20;

constexpr detail::DTypeCodes kDTypes = {{9, 3, 5, 6, 7, 2, 10, 16, 1, 11, 14, 15}};
constexpr int kAnyDType = 0;
constexpr int kInvalidArgument = 2;
constexpr int kRequired = 0;
constexpr int kOptional = 1;
constexpr int kVariadic = 2;
constexpr int kDefaultMemory = 0;

// A null status means success.
struct Status;
struct SessionOptions;
struct Allocator;
struct Domain;
struct KernelInfo;
struct KernelContext;
struct Tensor;
struct TensorInfo;

using Table = void (*const*)();

struct ApiBase {
  // Null if onnxruntime is older than that.
  Table (*GetApi)(uint32_t version);
  const char* (*GetVersionString)();
};

struct CustomOp {
  uint32_t version;
  void* CreateKernel;
  const char* (*GetName)(const CustomOp*);
  const char* (*GetExecutionProviderType)(const CustomOp*);
  int (*GetInputType)(const CustomOp*, size_t);
  size_t (*GetInputTypeCount)(const CustomOp*);
  int (*GetOutputType)(const CustomOp*, size_t);
  size_t (*GetOutputTypeCount)(const CustomOp*);
  void* KernelCompute;
  void (*KernelDestroy)(void* kernel);
  int (*GetInputCharacteristic)(const CustomOp*, size_t);
  int (*GetOutputCharacteristic)(const CustomOp*, size_t);
  int (*GetInputMemoryType)(const CustomOp*, size_t);
  void* GetVariadicInputMinArity;
  void* GetVariadicInputHomogeneity;
  int (*GetVariadicOutputMinArity)(const CustomOp*);
  int (*GetVariadicOutputHomogeneity)(const CustomOp*);
  Status* (*CreateKernelV2)(const CustomOp*, const void* api, const KernelInfo*,
                            void** kernel);
  Status* (*KernelComputeV2)(void* kernel, KernelContext*);
  void* InferOutputShapeFn;
  void* GetStartVersion;
  void* GetEndVersion;
  void* GetMayInplace;
  void* ReleaseMayInplace;
  void* GetAliasMap;
  void* ReleaseAliasMap;
};

// Every version has these.
struct OldestApi {
  explicit OldestApi(Table table) : table(table) {}

  Table table;
  GEN_OPS_SLOT(0, CreateStatus, Status*(int code, const char* message));
};

struct Api : OldestApi {
  using OldestApi::OldestApi;

  GEN_OPS_SLOT(2, GetErrorMessage, const char*(const Status*));
  GEN_OPS_SLOT(26, CreateCustomOpDomain, Status*(const char*, Domain**));
  GEN_OPS_SLOT(27, CustomOpDomain_Add, Status*(Domain*, const CustomOp*));
  GEN_OPS_SLOT(28, AddCustomOpDomain, Status*(SessionOptions*, Domain*));
  GEN_OPS_SLOT(51, GetTensorMutableData, Status*(Tensor*, void**));
  GEN_OPS_SLOT(60, GetTensorElementType, Status*(const TensorInfo*, int*));
  GEN_OPS_SLOT(61, GetDimensionsCount, Status*(const TensorInfo*, size_t*));
  GEN_OPS_SLOT(62, GetDimensions, Status*(const TensorInfo*, int64_t*, size_t));
  GEN_OPS_SLOT(65, GetTensorTypeAndShape, Status*(const Tensor*, TensorInfo**));
  GEN_OPS_SLOT(78, GetAllocatorWithDefaultOptions, Status*(Allocator**));
  GEN_OPS_SLOT(85, KernelInfoGetAttribute_float,
               Status*(const KernelInfo*, const char*, float*));
  GEN_OPS_SLOT(86, KernelInfoGetAttribute_int64,
               Status*(const KernelInfo*, const char*, int64_t*));
  GEN_OPS_SLOT(87, KernelInfoGetAttribute_string,
               Status*(const KernelInfo*, const char*, char*, size_t*));
  GEN_OPS_SLOT(88, KernelContext_GetInputCount, Status*(const KernelContext*, size_t*));
  GEN_OPS_SLOT(89, KernelContext_GetOutputCount,
               Status*(const KernelContext*, size_t*));
  GEN_OPS_SLOT(90, KernelContext_GetInput,
               Status*(const KernelContext*, size_t, const Tensor**));
  GEN_OPS_SLOT(91, KernelContext_GetOutput,
               Status*(KernelContext*, size_t, const int64_t* shape, size_t rank,
                       Tensor**));
  GEN_OPS_SLOT(93, ReleaseStatus, void(Status*));
  GEN_OPS_SLOT(96, ReleaseValue, void(Tensor*));
  GEN_OPS_SLOT(99, ReleaseTensorTypeAndShapeInfo, void(TensorInfo*));
  GEN_OPS_SLOT(162, KernelInfoGetAttributeArray_float,
               Status*(const KernelInfo*, const char*, float*, size_t*));
  GEN_OPS_SLOT(163, KernelInfoGetAttributeArray_int64,
               Status*(const KernelInfo*, const char*, int64_t*, size_t*));
  GEN_OPS_SLOT(236, KernelInfoGetAttribute_tensor,
               Status*(const KernelInfo*, const char*, Allocator*, Tensor**));
  GEN_OPS_SLOT(274, KernelContext_ParallelFor,
               Status*(const KernelContext*, void (*)(void*, size_t), size_t count,
                       size_t batches, void* state));
};

}  // namespace gen_ops::onnxruntime
