// Converts the numbers on stdin, so that a test can compare them with NumPy's.
#include <gen_ops/kernel.h>

#include <cstdio>
#include <string>

template <class From, class To>
void convert() {
  for (From from; std::fread(&from, sizeof from, 1, stdin);) {
    const To to(from);
    std::fwrite(&to, sizeof to, 1, stdout);
  }
}

template <class T>
void convert_from(const std::string& dtype) {
  using Limits = std::numeric_limits<T>;
  const T limits[] = {Limits::min(),     Limits::max(),      Limits::lowest(),
                      Limits::epsilon(), Limits::infinity(), Limits::quiet_NaN()};
  if (dtype == "limits") std::fwrite(limits, sizeof limits, 1, stdout);
  if (dtype == "itself") convert<T, float>();
  if (dtype == "float32") convert<float, T>();
  if (dtype == "float64") convert<double, T>();
}

int main(int, char** arguments) {
  const bool is_half = std::string(arguments[1]) == "float16";
  (is_half ? convert_from<gen_ops::half>
           : convert_from<gen_ops::bfloat16>)(arguments[2]);
}
