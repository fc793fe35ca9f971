# Instruments our own code, with Clang. scripts/sanitize and scripts/fuzz drive these builds.

set(ONNXFERRY_SANITIZE "" CACHE STRING "address (with undefined behaviour and the fuzzers) or thread")
if(NOT ONNXFERRY_SANITIZE)
  return()
endif()

if(ONNXFERRY_SANITIZE STREQUAL "address")
  set(sanitizers -fsanitize=address,undefined -fno-sanitize=vptr,function)
  # Coverage guides the fuzzers.
  target_compile_options(onnxferry_settings INTERFACE -fsanitize-coverage=inline-8bit-counters,pc-table)
  target_compile_definitions(onnxferry_settings INTERFACE _GLIBCXX_ASSERTIONS)
else()
  set(sanitizers -fsanitize=${ONNXFERRY_SANITIZE})
endif()
set(CMAKE_CXX_FLAGS_RELEASE -O1)
target_compile_options(onnxferry_settings INTERFACE
  ${sanitizers} -fno-sanitize-recover=all -fno-omit-frame-pointer -gline-tables-only)

# Python is not instrumented, so it preloads the same shared runtime.
execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-runtime-dir
  OUTPUT_VARIABLE runtime_dir OUTPUT_STRIP_TRAILING_WHITESPACE)
add_link_options(${sanitizers} -shared-libsan LINKER:-rpath,${runtime_dir})

# oneDNN is linked with GCC's OpenMP, and takes its thread limit from there.
set(OpenMP_CXX_FLAGS -fopenmp-simd)
set(OpenMP_CXX_LIB_NAMES gomp)
execute_process(COMMAND g++ -print-file-name=libgomp.so
  OUTPUT_VARIABLE OpenMP_gomp_LIBRARY OUTPUT_STRIP_TRAILING_WHITESPACE)
execute_process(COMMAND g++ -print-file-name=include
  OUTPUT_VARIABLE OPENMP_INCLUDE_DIR OUTPUT_STRIP_TRAILING_WHITESPACE)
