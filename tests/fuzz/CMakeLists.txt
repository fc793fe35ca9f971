# One program for each *_fuzzer.cc. They link only in the build with the address sanitizer.

add_library(onnxferry_fuzzing OBJECT EXCLUDE_FROM_ALL harness.cc mutations.cc)
target_link_libraries(onnxferry_fuzzing PUBLIC onnxferry_api)

file(GLOB sources CONFIGURE_DEPENDS *_fuzzer.cc)
foreach(source IN LISTS sources)
  cmake_path(GET source STEM name)
  add_executable(${name} EXCLUDE_FROM_ALL ${source})
  target_link_libraries(${name} PRIVATE onnxferry_fuzzing)
  target_link_options(${name} PRIVATE -fsanitize=fuzzer -static-libsan)
endforeach()
target_link_libraries(onnx_fuzzer PRIVATE onnxferry_onnx)
