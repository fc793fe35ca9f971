find_package(LibArchive REQUIRED)
find_package(PNG REQUIRED)
find_package(simdjson REQUIRED)
find_library(EXIF_LIBRARY exif REQUIRED)
find_library(TURBOJPEG_LIBRARY turbojpeg REQUIRED)

onnxferry_component(frontend)
onnxferry_embed(onnxferry_frontend MxnetOperatorTable ${CMAKE_CURRENT_SOURCE_DIR}/mxnet/operators.tsv)
target_link_libraries(onnxferry_frontend
  PUBLIC onnxferry_core
  PRIVATE LibArchive::LibArchive PNG::PNG simdjson::simdjson ${EXIF_LIBRARY} ${TURBOJPEG_LIBRARY})
if(ONNXFERRY_SANITIZE STREQUAL "address")
  # A fuzzer learns a format's magic numbers from the comparisons that it sees.
  target_compile_options(onnxferry_frontend PRIVATE -fsanitize-coverage=trace-cmp)
endif()
