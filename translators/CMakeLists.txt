onnxferry_component(translators)
onnxferry_gather_families(onnxferry_translators ${CMAKE_CURRENT_SOURCE_DIR}
  translators/translator.h Translator TranslatorFamilies Translators)
target_link_libraries(onnxferry_translators PUBLIC onnxferry_frontend onnxferry_onnx_emit)
# Translators run once for each node, so that optimising them further only slows the build.
target_compile_options(onnxferry_translators PRIVATE -O1)
