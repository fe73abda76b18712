// The part of TensorFlow's C interface that the adapter uses.
#pragma once

#include "gen_ops/adapters/plumbing.h"
#include "gen_ops/detail/dtypes.h"

namespace gen_ops::tensorflow {

constexpr detail::DTypeCodes kDTypes = {{10, 6, 5, 3, 9, 4, 19, 14, 1, 2, 8, 18}};
constexpr int kOk = 0;
constexpr int kInvalidArgument = 3;

struct Status;
struct Tensor;
struct OpBuilder;
struct KernelBuilder;
struct Construction;
struct KernelContext;
struct Inference;
struct ShapeHandle;
struct DimHandle;

struct Api : detail::LoadedLibrary {
  using LoadedLibrary::LoadedLibrary;

  GEN_OPS_FUNCTION(TF_NewStatus, Status*());
  GEN_OPS_FUNCTION(TF_DeleteStatus, void(Status*));
  GEN_OPS_FUNCTION(TF_SetStatus, void(Status*, int code, const char* message));
  GEN_OPS_FUNCTION(TF_GetCode, int(const Status*));
  GEN_OPS_FUNCTION(TF_Message, const char*(const Status*));

  GEN_OPS_FUNCTION(TF_DeleteTensor, void(Tensor*));
  GEN_OPS_FUNCTION(TF_TensorType, int(const Tensor*));
  GEN_OPS_FUNCTION(TF_NumDims, int(const Tensor*));
  GEN_OPS_FUNCTION(TF_Dim, int64_t(const Tensor*, int axis));
  GEN_OPS_FUNCTION(TF_TensorData, void*(const Tensor*));

  GEN_OPS_FUNCTION(TF_NewOpDefinitionBuilder, OpBuilder*(const char* name));
  GEN_OPS_FUNCTION(TF_OpDefinitionBuilderAddInput, void(OpBuilder*, const char*));
  GEN_OPS_FUNCTION(TF_OpDefinitionBuilderAddOutput, void(OpBuilder*, const char*));
  GEN_OPS_FUNCTION(TF_OpDefinitionBuilderAddAttr, void(OpBuilder*, const char*));
  GEN_OPS_FUNCTION(TF_OpDefinitionBuilderSetShapeInferenceFunction,
                   void(OpBuilder*, void (*)(Inference*, Status*)));
  GEN_OPS_FUNCTION(TF_RegisterOpDefinition, void(OpBuilder*, Status*));
  GEN_OPS_FUNCTION(TF_NewKernelBuilder,
                   KernelBuilder*(const char* op, const char* device,
                                  void* (*create)(Construction*),
                                  void (*compute)(void*, KernelContext*),
                                  void (*destroy)(void*)));
  GEN_OPS_FUNCTION(TF_RegisterKernelBuilder,
                   void(const char*, KernelBuilder*, Status*));

  GEN_OPS_FUNCTION(TF_OpKernelConstruction_Failure, void(Construction*, Status*));
  GEN_OPS_FUNCTION(TF_OpKernelConstruction_GetAttrSize,
                   void(Construction*, const char*, int32_t* items, int32_t* bytes,
                        Status*));
  GEN_OPS_FUNCTION(TF_OpKernelConstruction_GetAttrInt64,
                   void(Construction*, const char*, int64_t*, Status*));
  GEN_OPS_FUNCTION(TF_OpKernelConstruction_GetAttrFloat,
                   void(Construction*, const char*, float*, Status*));
  GEN_OPS_FUNCTION(TF_OpKernelConstruction_GetAttrBool,
                   void(Construction*, const char*, unsigned char*, Status*));
  GEN_OPS_FUNCTION(TF_OpKernelConstruction_GetAttrType,
                   void(Construction*, const char*, int*, Status*));
  GEN_OPS_FUNCTION(TF_OpKernelConstruction_GetAttrString,
                   void(Construction*, const char*, char*, size_t, Status*));
  GEN_OPS_FUNCTION(TF_OpKernelConstruction_GetAttrInt64List,
                   void(Construction*, const char*, int64_t*, int, Status*));
  GEN_OPS_FUNCTION(TF_OpKernelConstruction_GetAttrFloatList,
                   void(Construction*, const char*, float*, int, Status*));

  GEN_OPS_FUNCTION(TF_OpKernelContext_Failure, void(KernelContext*, Status*));
  GEN_OPS_FUNCTION(TF_GetInput, void(KernelContext*, int, Tensor**, Status*));
  GEN_OPS_FUNCTION(TF_AllocateOutput,
                   Tensor*(KernelContext*, int output, int dtype, const int64_t* shape,
                           int rank, size_t bytes, Status*));

  GEN_OPS_FUNCTION(TF_NewShapeHandle, ShapeHandle*());
  GEN_OPS_FUNCTION(TF_DeleteShapeHandle, void(ShapeHandle*));
  GEN_OPS_FUNCTION(TF_NewDimensionHandle, DimHandle*());
  GEN_OPS_FUNCTION(TF_DeleteDimensionHandle, void(DimHandle*));
  GEN_OPS_FUNCTION(TF_DimensionHandleValue, int64_t(DimHandle*));
  GEN_OPS_FUNCTION(TF_ShapeInferenceContextNumInputs, int64_t(Inference*));
  GEN_OPS_FUNCTION(TF_ShapeInferenceContextGetInput,
                   void(Inference*, int, ShapeHandle*, Status*));
  GEN_OPS_FUNCTION(TF_ShapeInferenceContextRankKnown, int(Inference*, ShapeHandle*));
  GEN_OPS_FUNCTION(TF_ShapeInferenceContextRank, int64_t(Inference*, ShapeHandle*));
  GEN_OPS_FUNCTION(TF_ShapeInferenceContextDim,
                   void(Inference*, ShapeHandle*, int64_t axis, DimHandle*));
  GEN_OPS_FUNCTION(TF_ShapeInferenceContextScalar, ShapeHandle*(Inference*));
  GEN_OPS_FUNCTION(TF_ShapeInferenceContextVectorFromSize,
                   ShapeHandle*(Inference*, size_t));
  GEN_OPS_FUNCTION(TF_ShapeInferenceContextConcatenateShapes,
                   void(Inference*, ShapeHandle*, ShapeHandle*, ShapeHandle* result,
                        Status*));
  GEN_OPS_FUNCTION(TF_ShapeInferenceContextSetOutput,
                   void(Inference*, int, ShapeHandle*, Status*));
  GEN_OPS_FUNCTION(TF_ShapeInferenceContextSetUnknownShape, void(Inference*, Status*));
};

}  // namespace gen_ops::tensorflow
