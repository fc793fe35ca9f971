onnxferry_component(runtime_check)
onnxferry_gather_families(onnxferry_runtime_check ${CMAKE_CURRENT_SOURCE_DIR}/references
  runtime_check/reference.h Reference ReferenceFamilies References)
target_link_libraries(onnxferry_runtime_check PUBLIC onnxferry_frontend PRIVATE onnxferry_onnx)
onnxferry_gather_families(onnxferry_runtime_check ${CMAKE_CURRENT_SOURCE_DIR}/onnx
  runtime_check/onnx/op.h OnnxOp OnnxOpFamilies Ops)
