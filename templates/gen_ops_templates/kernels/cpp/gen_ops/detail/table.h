// How the generated table describes ops. The adapters know an op from this alone.
#pragma once

#include "gen_ops/kernel.h"

namespace gen_ops::detail {

class Shapes;

// The Python package and each adapter list the dtypes in this order.
enum class DType {
  kBool,
  kInt8,
  kInt16,
  kInt32,
  kInt64,
  kUInt8,
  kFloat16,
  kBFloat16,
  kFloat32,
  kFloat64,
  kComplex64,
  kComplex128,
  kOther,
};
constexpr int kDTypeCount = static_cast<int>(DType::kOther);

enum class Device { kCpu, kOther };

// Stands where an index could.
constexpr int kNone = -1;

// One item of a shape.
struct Dim {
  enum Kind {
    kAny,       // `_`
    kRest,      // `...`
    kNamed,     // One of the op's `sizes`.
    kChosen,    // One of the op's `chosen_sizes`.
    kComputed,  // Any other expression.
  };
  Kind kind;
  const char* text;
  int index = kNone;
  int64_t (*value)(const Shapes&) = nullptr;
};

// An input or an output.
struct TensorSpec {
  enum Flags { kPlain = 0, kOptional = 1, kRef = 2 };

  const char* name;
  int flags;
  // One of the op's `types`. Without one, it has `dtype`.
  int type;
  DType dtype;
  std::optional<Span<const Dim>> shape;
  // The input whose shape it has, if it has none of its own.
  int like = kNone;

  bool is_optional() const { return flags & kOptional; }
  bool is_ref() const { return flags & kRef; }
};

// The value of an attr. Its kind says which member holds it.
struct Value {
  int64_t integer = 0;  // An int, a bool or a DType.
  double real = 0;
  std::string_view text;
  Ints ints;
  Floats floats;
};

// An attr that the inputs do not determine.
struct AttrSpec {
  enum Kind { kInt, kFloat, kBool, kString, kInts, kFloats, kType };

  const char* name;
  Kind kind;
  std::optional<Value> default_value;
};

// A type attr, which is a parameter of the kernel's template.
struct TypeSpec {
  const char* name;
  // The first serves if only absent inputs have this type.
  Span<const DType> allowed;
  // The one of the op's `attrs` that gives it, unless the inputs do.
  int attr = kNone;
};

struct Check {
  const char* demand;
  bool (*holds)(const Shapes&);
};

struct ChosenSize {
  const char* name;
  Dim at_most;
};

// The kernel for one device and one dtype for each of the op's `types`.
struct Variant {
  Device device;
  Span<const DType> types;
  void (*run)(Call&);
};

// The texts by which engines declare an op.
struct Declarations {
  const char* torch_name;
  const char* torch_schema;
  const char* tensorflow_name;
  Span<const char* const> tensorflow_inputs;
  Span<const char* const> tensorflow_outputs;
  Span<const char* const> tensorflow_attrs;
  // For each optional input, the attr that counts its tensors.
  Span<const char* const> tensorflow_counts;
};

struct Op {
  const char* domain;
  const char* name;
  Span<const TensorSpec> inputs;
  Span<const TensorSpec> outputs;
  Span<const AttrSpec> attrs;
  Span<const TypeSpec> types;
  // The names that the inputs' shapes give a value.
  Span<const char* const> sizes;
  Span<const ChosenSize> chosen_sizes;
  Span<const Check> checks;
  Span<const Variant> variants;
  Declarations declarations;

  // A call's results are the new values of the ref inputs, and then the outputs.
  int ref_count() const {
    int count = 0;
    for (const TensorSpec& input : inputs) count += input.is_ref();
    return count;
  }
  int64_t result_count() const { return ref_count() + outputs.size(); }
};

// The generated table.cc defines this.
extern const Op* const kOps[];

}  // namespace gen_ops::detail
