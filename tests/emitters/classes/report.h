// How the test programs tell the tests what they built.

#ifndef REPORT_H_
#define REPORT_H_

#include <iostream>
#include <string>

#include "absl/strings/escaping.h"
#include "tensorflow/cc/framework/scope.h"
#include "tensorflow/core/framework/graph.pb.h"

template <typename Value>
void Report(const std::string& key, const Value& value) {
  std::cout << key << "\t" << value << "\n";
}

// Reports the scope's graph in hexadecimal, or its error.
inline void ReportGraph(const std::string& key,
                        const tensorflow::Scope& scope) {
  tensorflow::GraphDef graph;
  const absl::Status status = scope.ToGraphDef(&graph);
  Report(key, status.ok() ? absl::BytesToHexString(graph.SerializeAsString())
                          : "error: " + absl::CEscape(status.message()));
}

#endif  // REPORT_H_
