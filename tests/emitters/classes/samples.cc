// Builds each sample with TensorFlow's classes and with ours.

#include <functional>

#include "ours/ops.cc"
#include "report.h"
#include "tensorflow/cc/ops/functional_ops.h"
#include "tensorflow/cc/ops/resource_variable_ops.h"
#include "tensorflow/cc/ops/standard_ops.h"

// Users have these, and they must not disturb our classes.
using namespace tensorflow;
using namespace tensorflow::ops;

int main() {
  std::string side;
  const auto Sample = [&side](const char* name,
                              std::function<void(Scope)> build) {
    const Scope scope = Scope::NewRootScope();
    build(scope);
    ReportGraph(side + name, scope);
  };
  {
    side = "theirs: ";
    namespace ops = tensorflow::ops;
#include "samples.inc"
  }
  {
    side = "ours: ";
    namespace ops = ours;
#include "samples.inc"
  }
  const Scope scope = Scope::NewRootScope();
  const Output sum = Add(scope, ours::Abs(scope, Const(scope, -1)), 2);
  Report("mixed", ours::Abs(scope, sum).node()->def().input(0));
}
