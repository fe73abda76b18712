// Calls the classes made from the YAML files beside this one.

#include <memory>
#include <stdexcept>
#include <type_traits>

// First, since it must bring in the class that it has an alias of.
#include "lab/legacy.h"
//
#include "lab/all-ops.h"
#include "lab/choices.cc"
#include "lab/deep/er.cc"
#include "lab/defaults.cc"
#include "lab/legacy.cc"
#include "report.h"
#include "tensorflow/core/framework/op.h"

using tensorflow::Input;
using tensorflow::Scope;

REGISTER_OP("Defaults")
    .Attr("text: string")
    .Attr("bytes: string")
    .Attr("long_text: string")
    .Attr("texts: list(string)")
    .Attr("least: int")
    .Attr("narrow: list(int)")
    .Attr("wide: list(int)")
    .Attr("floats: list(float)")
    .Attr("flags: list(bool)")
    .Attr("dtypes: list(type)")
    .Attr("scalar: shape")
    .Attr("shapes: list(shape)")
    .Attr("nothing: list(tensor)")
    .Attr("tensors: list(tensor)");
REGISTER_OP("Optional")
    .Attr("level: int = 7")
    .Attr("tags: list(string) = ['own']")
    .Attr("mode: string")
    .Attr("sizes: list(int)");
REGISTER_OP("Lab>Blend")
    .Input("in: T")
    .Input("scope: T")
    .Output("operation: T")
    .Attr("T: type")
    .Attr("errno: int")
    .Attr("class: float = 0.2");
REGISTER_OP("Gathers")
    .Input("items: N * T")
    .Attr("T: type = DT_FLOAT")
    .Attr("N: int >= 0");

static_assert(std::is_same_v<lab::Minus, lab::SubtractFrom>);
static_assert(std::is_same_v<lab::Sum, lab::Total>);
static_assert(!std::is_convertible_v<lab::Unique, tensorflow::Output>);

template <typename Build>
void Case(const char* name, Build build) {
  // The ops above have no shape functions.
  const Scope scope = Scope::DisabledShapeInferenceScope();
  build(scope);
  ReportGraph(name, scope);
}

lab::Optional::Attrs FromTemporaries() {
  const std::string mode(40, 'm');
  const std::vector<int> sizes = {3, 4, 5};
  return lab::Optional::Mode(mode).Sizes(sizes).Tags({mode, "b"}).Level(0);
}

int main() {
  Case("defaults", [](Scope s) { lab::Defaults op(s); });
  Case("unset", [](Scope s) { lab::Optional op(s); });
  Case("kept", [](Scope s) {
    const auto attrs = FromTemporaries();
    const std::string other(40, 'x');  // which takes the memory that was freed
    const std::vector<int> others = {9, 9, 9};
    lab::Optional(s, attrs);
  });
  Case("renamed", [](Scope s) {
    auto first = lab::Lab_Blend(s, 1, 2, 3);
    lab::Lab_Blend(s, first.operation_, first, 4, lab::Lab_Blend::MixRatio(1));
  });
  Case("arg_order", [](Scope s) {
    lab::Minus(s, Input("y", 0, tensorflow::DT_INT32),
               Input("x", 0, tensorflow::DT_INT32));
  });
  Case("inferred", [](Scope s) {
    auto split = lab::Split(s, 3, {1, 2, 3}, 0);
    lab::Total(s, split.index);
    lab::Total(s, {lab::Unique(s, split[2]).positions});
  });
  Case("empty list", [](Scope s) {
    lab::internal::Gathers(s, tensorflow::OutputList());
    lab::internal::Gathers(s, {Input(true)});
  });
  Case("past the end", [](Scope s) {
    try {
      lab::Split(s, 1, {1}, 0)[1];
    } catch (const std::out_of_range&) {
      s.UpdateStatus(absl::OutOfRangeError("thrown"));
    }
  });
  Case("failed scope", [](Scope s) {
    s.UpdateStatus(absl::UnknownError("first"));
    const auto total = lab::Total(s, {lab::Split(s, 2, {1, 2}, 0)[1]});
    Report("nodes after a failure", s.graph()->num_op_nodes() + !!total.node());
  });
  Case("no such attr", [](Scope s) { lab::Abs(s, 1); });
  Case("too many outputs", [](Scope s) { lab::Neg(s, 1); });
  Case("a list in one field",
       [](Scope s) { lab::IdentityN(s, {Input(1), Input(2)}); });
  Case("no such op", [](Scope s) { lab::Unregistered(s, 1); });
}
