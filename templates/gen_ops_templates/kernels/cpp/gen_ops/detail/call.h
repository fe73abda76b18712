// One call of an op: an adapter fills in the arguments, and `run` does the rest.
#pragma once

#include "gen_ops/detail/arena.h"
#include "gen_ops/detail/host.h"
#include "gen_ops/detail/shapes.h"
#include "gen_ops/detail/table.h"

namespace gen_ops::detail {

// A dense, row-major tensor of any dtype.
struct Buffer {
  DType dtype = DType::kOther;
  Shape shape;
  void* data = nullptr;

  bool is_present() const { return shape.has_value(); }
  // Throws if that is more than 64 bits can count.
  int64_t byte_count() const;
};

class Call {
 public:
  // `attrs` must have their values by the time of `run`.
  Call(const Op& op, Span<const Value> attrs, Host& host, Arena& arena);

  // An input that is never set is absent.
  void set_input(int input, DType dtype, Ints shape, void* data);

  // Checks the arguments, allocates the results and runs the kernel. It throws on a
  // failure. `device` is where the inputs are.
  void run(Device device);

  const Shapes& shapes() const { return shapes_; }
  // What the kernel chose.
  int64_t chosen_size(int index) const { return chosen_[index]; }

  // The rest gives the kernel its arguments.
  Context& context() { return context_; }
  const Value& attr(int index) const { return attrs_[index]; }
  template <class T>
  In<T> input(int index) const {
    return view<const T>(inputs_[index]);
  }
  template <class T>
  std::optional<In<T>> optional_input(int index) const {
    if (!inputs_[index].is_present()) return std::nullopt;
    return input<T>(index);
  }
  template <class T>
  Out<T> ref_input(int index) const {
    return view<T>(inputs_[index]);
  }
  template <class T>
  Out<T> output(int index) const {
    return view<T>(outputs_[index]);
  }
  template <class T>
  Unsized<T> unsized_output(int index) {
    return {*this, index};
  }

 private:
  friend Tensor<std::byte> allocate_unsized(Call& call, int output, int64_t size);

  template <class T>
  static Tensor<T> view(const Buffer& buffer) {
    return {static_cast<T*>(buffer.data), *buffer.shape};
  }

  const Variant& choose_variant(Device device);
  void allocate_output(int output, int64_t chosen);
  void allocate_new_values();
  void separate_inputs();

  const Op& op_;
  Span<const Value> attrs_;
  Host& host_;
  Arena& arena_;
  Span<Buffer> inputs_;
  Span<Shape> input_shapes_;
  Span<Buffer> outputs_;
  Span<DType> types_;
  Span<int64_t> chosen_;
  Shapes shapes_;
  Context context_;
};

// The index of the size of an output that the kernel chooses, or kNone.
int chosen_size_of(const TensorSpec& output);

}  // namespace gen_ops::detail
