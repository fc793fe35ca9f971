# oneDNN's own CMake package asks for OpenCL's headers, which its CPU code does not need.
find_library(DNNL_LIBRARY dnnl REQUIRED)
find_package(Eigen3 3.4 REQUIRED NO_MODULE)
find_package(OpenMP REQUIRED)

onnxferry_component(runtime_check)
onnxferry_gather_families(onnxferry_runtime_check ${CMAKE_CURRENT_SOURCE_DIR}/references
  runtime_check/reference.h Reference ReferenceFamilies References)
target_link_libraries(onnxferry_runtime_check PUBLIC onnxferry_frontend
  PRIVATE onnxferry_onnx ${DNNL_LIBRARY} Eigen3::Eigen OpenMP::OpenMP_CXX)
onnxferry_gather_families(onnxferry_runtime_check ${CMAKE_CURRENT_SOURCE_DIR}/onnx
  runtime_check/onnx/op.h OnnxOp OnnxOpFamilies Ops)
# Elementwise loops, also those with a comparison in them, vectorise. Neither flag changes a result.
target_compile_options(onnxferry_runtime_check PRIVATE -ftree-vectorize -fno-trapping-math)
# omp.h belongs to the compiler, so clang-tidy must be told where it is. Eigen includes it too.
find_path(OPENMP_INCLUDE_DIR omp.h HINTS ${CMAKE_CXX_IMPLICIT_INCLUDE_DIRECTORIES} REQUIRED)
set_source_files_properties(kernels/factorizations.cc kernels/parallel.cc
  PROPERTIES COMPILE_OPTIONS -idirafter${OPENMP_INCLUDE_DIR})
# Eigen's decompositions are slow to optimise, and the matrices of a model are small.
set_property(SOURCE kernels/factorizations.cc APPEND PROPERTY COMPILE_OPTIONS -O1)
