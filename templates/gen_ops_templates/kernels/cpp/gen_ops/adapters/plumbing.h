// What the adapters share.
#pragma once

#include <dlfcn.h>

#include <array>
#include <string>
#include <utility>

#include "gen_ops/detail/errors.h"
#include "op_count.h"

// Everything else in the library is hidden, so two libraries never share a symbol.
#define GEN_OPS_EXPORT extern "C" __attribute__((visibility("default")))

// Declares a member of a struct that derives from LoadedLibrary.
#define GEN_OPS_FUNCTION(name, ...) \
  std::add_pointer_t<__VA_ARGS__> name = reinterpret_cast<decltype(name)>(find(#name))

namespace gen_ops::detail {

// An engine that the process has loaded. Nothing links to one, so a build needs none.
class LoadedLibrary {
 public:
  explicit LoadedLibrary(const char* path)
      : handle_(dlopen(path, RTLD_LAZY | RTLD_NOLOAD)) {
    if (!handle_) fail({path, " is not loaded"});
  }

 protected:
  // It also searches the libraries that this one links to.
  void* find(const char* name) const {
    void* symbol = dlsym(handle_, name);
    if (!symbol) fail({"this version of the engine lacks ", name});
    return symbol;
  }

 private:
  void* handle_;
};

inline Span<const Op* const> all_ops() { return {kOps, kOpCount}; }

template <class Function, template <size_t> class Callback, size_t... kIndex>
constexpr std::array<Function, kOpCount> callbacks(std::index_sequence<kIndex...>) {
  return {Callback<kIndex>::call...};
}

// `Callback<i>::call` for each op i. An engine does not tell a callback which op it is
// called for, so each op needs a function of its own.
template <template <size_t> class Callback>
constexpr auto kCallbacks = callbacks<decltype(&Callback<0>::call), Callback>(
    std::make_index_sequence<kOpCount>());

// For Python, which calls C functions: null, or the text of what `action` threw.
template <class Action>
const char* error_of(const char* engine, Action action) {
  static std::string error;
  try {
    action();
    return nullptr;
  } catch (...) {
    error = current_error(engine);
    return error.c_str();
  }
}

}  // namespace gen_ops::detail
