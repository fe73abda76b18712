#include "gen_ops/detail/call.h"

#include <cstring>

#include "gen_ops/detail/dtypes.h"
#include "gen_ops/detail/errors.h"

namespace gen_ops::detail {
namespace {

bool overlap(const Buffer& a, const Buffer& b) {
  if (!a.is_present() || !b.is_present()) return false;
  const auto start_a = reinterpret_cast<uintptr_t>(a.data);
  const auto start_b = reinterpret_cast<uintptr_t>(b.data);
  return std::max(start_a, start_b) <
         std::min(start_a + a.byte_count(), start_b + b.byte_count());
}

// Makes `buffer` use other memory, which gets the same content.
void move_to(Buffer& buffer, void* memory) {
  if (memory != buffer.data && buffer.byte_count() > 0) {
    std::memmove(memory, buffer.data, buffer.byte_count());
  }
  buffer.data = memory;
}

}  // namespace

int64_t Buffer::byte_count() const {
  // Sizes of zero are left out, since the strides must fit too.
  int64_t count = item_size(dtype);
  bool is_empty = false;
  for (int64_t size : *shape) {
    is_empty |= size == 0;
    if (size != 0 && __builtin_mul_overflow(count, size, &count)) {
      fail({"a tensor of the shape ", to_text(*shape), " would be too large"});
    }
  }
  return is_empty ? 0 : count;
}

int chosen_size_of(const TensorSpec& output) {
  const int position = output.shape ? find(*output.shape, Dim::kChosen) : kNone;
  return position == kNone ? kNone : (*output.shape)[position].index;
}

Call::Call(const Op& op, Span<const Value> attrs, Host& host, Arena& arena)
    : op_(op),
      attrs_(attrs),
      host_(host),
      arena_(arena),
      inputs_(arena.make<Buffer>(op.inputs.size())),
      input_shapes_(arena.make<Shape>(op.inputs.size())),
      outputs_(arena.make<Buffer>(op.outputs.size())),
      types_(arena.make(op.types.size(), DType::kOther)),
      chosen_(arena.make(op.chosen_sizes.size(), kUnknownSize)),
      shapes_(op, input_shapes_, attrs, arena),
      context_(host) {}

void Call::set_input(int input, DType dtype, Ints shape, void* data) {
  inputs_[input] = {dtype, shape, data};
  input_shapes_[input] = shape;
}

void Call::run(Device device) {
  const Variant& variant = choose_variant(device);
  shapes_.check();
  for (int i = 0; i < outputs_.size(); ++i) {
    if (chosen_size_of(op_.outputs[i]) == kNone) allocate_output(i, kUnknownSize);
  }
  allocate_new_values();
  separate_inputs();
  variant.run(*this);
  for (int i = 0; i < outputs_.size(); ++i) {
    if (!outputs_[i].is_present()) {
      fail({"the kernel did not allocate ", op_.outputs[i].name});
    }
  }
}

const Variant& Call::choose_variant(Device device) {
  // By type, the first input that has it.
  const Span<const char*> sources = arena_.make<const char*>(types_.size());
  for (int i = 0; i < inputs_.size(); ++i) {
    const TensorSpec& spec = op_.inputs[i];
    const DType found = inputs_[i].dtype;
    if (!inputs_[i].is_present()) {
      if (!spec.is_optional()) fail({spec.name, " must be a tensor, but is absent"});
    } else if (spec.type != kNone && sources[spec.type]) {
      if (found != types_[spec.type]) {
        fail({spec.name, " must have the dtype of ", sources[spec.type], ", ",
              name_of(types_[spec.type]), ", not ", name_of(found)});
      }
    } else if (!contains(allowed_dtypes(op_, spec), found)) {
      fail({"the dtype of ", spec.name, " must be ", to_text(allowed_dtypes(op_, spec)),
            ", not ", name_of(found)});
    } else if (spec.type != kNone) {
      sources[spec.type] = spec.name;
      types_[spec.type] = found;
    }
  }
  for (int i = 0; i < types_.size(); ++i) {
    const TypeSpec& type = op_.types[i];
    if (sources[i]) continue;
    types_[i] = type.attr == kNone ? type.allowed[0]
                                   : static_cast<DType>(attrs_[type.attr].integer);
    if (!contains(type.allowed, types_[i])) {
      fail({type.name, " must be ", to_text(type.allowed), ", not ",
            name_of(types_[i])});
    }
  }
  for (const Variant& variant : op_.variants) {
    if (variant.device == device &&
        std::equal(types_.begin(), types_.end(), variant.types.begin())) {
      return variant;
    }
  }
  fail({"it has no kernel for the device that its inputs are on"});
}

void Call::allocate_output(int output, int64_t chosen) {
  Buffer buffer{dtype_of(op_.outputs[output], types_),
                shapes_.of_output(output, chosen)};
  buffer.byte_count();  // An engine may abort on a size that overflows.
  buffer.data = host_.allocate(op_.ref_count() + output, buffer.dtype, *buffer.shape);
  outputs_[output] = buffer;
}

void Call::allocate_new_values() {
  for (int i = 0, result = 0; i < inputs_.size(); ++i) {
    if (!op_.inputs[i].is_ref()) continue;
    Buffer& input = inputs_[i];
    move_to(input, host_.allocate(result++, input.dtype, *input.shape));
  }
}

// What a kernel writes must not change what it reads, even if a caller gives one tensor
// for two inputs.
void Call::separate_inputs() {
  for (int i = 0; i < inputs_.size(); ++i) {
    bool is_overwritten = false;
    for (const Buffer& output : outputs_) is_overwritten |= overlap(inputs_[i], output);
    for (int other = 0; other < inputs_.size(); ++other) {
      if (other != i && op_.inputs[other].is_ref()) {
        is_overwritten |= overlap(inputs_[i], inputs_[other]);
        if (is_overwritten && op_.inputs[i].is_ref()) {
          fail_for_shared_writes(op_.inputs[i], op_.inputs[other]);
        }
      }
    }
    if (is_overwritten) move_to(inputs_[i], arena_.allocate(inputs_[i].byte_count()));
  }
}

Tensor<std::byte> allocate_unsized(Call& call, int output, int64_t size) {
  const TensorSpec& spec = call.op_.outputs[output];
  const int index = chosen_size_of(spec);
  const ChosenSize& rule = call.op_.chosen_sizes[index];
  const int64_t limit = call.shapes_.at_most(index);
  int64_t& chosen = call.chosen_[index];
  if (call.outputs_[output].is_present()) {
    fail({"the kernel allocated ", spec.name, " twice"});
  }
  if (size < 0 || size > limit) {
    fail({"the kernel chose ", rule.name, " = ", to_text(size),
          ", but it must be from 0 to ", rule.at_most.text, " = ", to_text(limit)});
  }
  if (chosen != kUnknownSize && chosen != size) {
    fail({"the kernel chose both ", to_text(chosen), " and ", to_text(size), " for ",
          rule.name});
  }
  chosen = size;
  call.allocate_output(output, size);
  return Call::view<std::byte>(call.outputs_[output]);
}

}  // namespace gen_ops::detail
