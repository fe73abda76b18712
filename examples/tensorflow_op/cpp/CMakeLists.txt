# Run `make` in the folder above first: it builds the ops and imports their definitions.
cmake_minimum_required(VERSION 3.20)
project(lab_caller CXX)

set(CMAKE_CXX_STANDARD 17)
cmake_path(GET CMAKE_CURRENT_SOURCE_DIR PARENT_PATH ops_dir)
find_program(GEN_OPS gen-ops REQUIRED)
find_program(PYTHON python REQUIRED)

# TensorFlow's wheel has its headers and libraries.
execute_process(
  COMMAND ${PYTHON} -c "import importlib.util as u; print(u.find_spec('tensorflow').origin)"
  OUTPUT_VARIABLE tf_init
  COMMAND_ERROR_IS_FATAL ANY)
cmake_path(GET tf_init PARENT_PATH tf_dir)
add_library(tensorflow INTERFACE)
target_include_directories(tensorflow SYSTEM INTERFACE ${tf_dir}/include)
target_compile_definitions(
  tensorflow INTERFACE _GLIBCXX_USE_CXX11_ABI=1 EIGEN_MAX_ALIGN_BYTES=64 NDEBUG)
target_link_libraries(
  tensorflow INTERFACE ${tf_dir}/libtensorflow_cc.so.2
                       ${tf_dir}/libtensorflow_framework.so.2)
target_link_options(tensorflow INTERFACE LINKER:--allow-shlib-undefined)

# An unchanged file keeps its time, so the depfile's target is touched.
add_custom_command(
  OUTPUT lab/all-ops.h
  BYPRODUCTS lab/kernels.h lab/kernels.cc lab/op-support.h
  COMMAND ${GEN_OPS} generate ${ops_dir}/opdefs -o lab --language cpp
          --backend tensorflow --depfile lab.d
  COMMAND ${CMAKE_COMMAND} -E touch lab/all-ops.h
  DEPFILE lab.d
  VERBATIM)

add_executable(caller main.cc lab/all-ops.h lab/kernels.cc)
target_include_directories(caller PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_compile_definitions(caller PRIVATE KERNELS="${ops_dir}/lab_ops/kernels.so")
target_link_libraries(caller PRIVATE tensorflow)
