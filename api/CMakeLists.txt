find_package(nlohmann_json REQUIRED)

onnxferry_component(api)
onnxferry_gather_families(onnxferry_api ${CMAKE_CURRENT_SOURCE_DIR}/frontends
  api/internal/frontend.h Frontend FrontendFamilies Frontend)
file(GLOB coverage_tables CONFIGURE_DEPENDS coverage/*.tsv)
onnxferry_embed(onnxferry_api PassedCasesTable ${coverage_tables})
onnxferry_embed(onnxferry_api SklearnEstimatorTable
  ${CMAKE_CURRENT_SOURCE_DIR}/frontends/sklearn/estimators.tsv)
set(page ${CMAKE_CURRENT_SOURCE_DIR}/render/page)
onnxferry_embed(onnxferry_api PageStyle ${page}/style.css)
onnxferry_embed(onnxferry_api PageScript ${page}/search.js ${page}/plot.js)
target_compile_definitions(onnxferry_api PRIVATE ONNXFERRY_VERSION="${PROJECT_VERSION}")
target_link_libraries(onnxferry_api
  PUBLIC onnxferry_translators onnxferry_runtime_check absl::statusor
  PRIVATE absl::str_format nlohmann_json::nlohmann_json)
