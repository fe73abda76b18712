// Calls each of TensorFlow's classes and ours alike. The test writes the `.inc`
// files.

#include <string>

#include "headers.inc"
#include "ours/ops.cc"
#include "report.h"

using namespace tensorflow;

// These inputs name nodes that do not exist, so a graph holds the op's node
// alone.
Input One(const char* name, DataType dtype) { return Input(name, 0, dtype); }

InputList List(const char* name, DataType dtype) {
  return {Input(name, 0, dtype), Input(name, 1, dtype)};
}

std::string Indices(const Output& output) {
  return std::to_string(output.index());
}

std::string Indices(const OutputList& list) {
  std::string text = "list";
  for (const Output& output : list) text += Indices(output);
  return text;
}

template <typename... Fields>
std::string Outputs(const Operation& operation, const Fields&... fields) {
  return (std::to_string(operation.node() != nullptr) + ... +
          (" " + Indices(fields)));
}

#define BUILD(side, space, name, arguments, fields)           \
  {                                                           \
    const Scope scope = Scope::DisabledShapeInferenceScope(); \
    const space::name op arguments;                           \
    ReportGraph(side " graph " #name, scope);                 \
    Report(side " outputs " #name, Outputs fields);           \
  }
#define COMPARE(name, arguments, fields)          \
  [] {                                            \
    BUILD("ours", ours, name, arguments, fields)  \
    BUILD("theirs", ops, name, arguments, fields) \
  }()

// Our classes warn of deprecated ops, and TensorFlow's do not.
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

int main() {
#include "calls.inc"
}
