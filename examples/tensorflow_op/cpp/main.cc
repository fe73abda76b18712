// Builds a graph with the generated classes, and runs it in a session.

#include <iostream>
#include <memory>
#include <vector>

#include "lab/kernels.h"
#include "tensorflow/core/platform/env.h"
#include "tensorflow/core/public/session.h"

int main() {
  // Loading the library registers its ops.
  void* library;
  TF_CHECK_OK(
      tensorflow::Env::Default()->LoadDynamicLibrary(KERNELS, &library));

  const tensorflow::Scope scope = tensorflow::Scope::NewRootScope();
  const tensorflow::Input x = {-2.0f, 0.25f, 3.0f};
  auto soft = lab::SoftShrink(scope, x);
  auto hard =
      lab::SoftShrink(scope, x, lab::SoftShrink::Lambda(2.5f).Mode("hard"));
  auto span = lab::Span(scope, {soft.out, hard.out});

  tensorflow::GraphDef graph;
  TF_CHECK_OK(scope.ToGraphDef(&graph));  // The first error above, if any.

  std::unique_ptr<tensorflow::Session> session(tensorflow::NewSession({}));
  TF_CHECK_OK(session->Create(graph));
  std::vector<tensorflow::Tensor> results;
  TF_CHECK_OK(session->Run(
      {}, {soft.out.name(), hard.out.name(), span.high.name()}, {}, &results));
  for (const tensorflow::Tensor& result : results) {
    std::cout << result.SummarizeValue(3) << "\n";
  }
}
