# The installed C++ library: libonnxferry, its headers, its CMake package and the command.

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

add_library(onnxferry SHARED)
add_library(onnxferry::onnxferry ALIAS onnxferry)
foreach(component core frontend onnx_emit translators runtime_check api)
  target_sources(onnxferry PRIVATE $<TARGET_OBJECTS:onnxferry_${component}>)
endforeach()
target_link_libraries(onnxferry PUBLIC absl::statusor absl::strings PRIVATE onnxferry_api)
target_link_options(onnxferry PRIVATE LINKER:--no-undefined)
target_compile_features(onnxferry PUBLIC cxx_std_20)
set_target_properties(onnxferry PROPERTIES
  LINKER_LANGUAGE CXX
  VERSION ${PROJECT_VERSION}
  SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
onnxferry_limit_exports(onnxferry ${CMAKE_CURRENT_LIST_DIR}/exports.map)

install(TARGETS onnxferry EXPORT onnxferry INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(TARGETS onnxferry_command)
install(CODE "
  set(source_dir \"${PROJECT_SOURCE_DIR}\")
  set(staging_dir \"${PROJECT_BINARY_DIR}/installed_headers/onnxferry\")
  set(include_dir \"${CMAKE_INSTALL_INCLUDEDIR}\")")
install(SCRIPT ${CMAKE_CURRENT_LIST_DIR}/InstallHeaders.cmake)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/onnxferry)
install(EXPORT onnxferry NAMESPACE onnxferry:: FILE onnxferryTargets.cmake DESTINATION ${package_dir})
write_basic_package_version_file(onnxferryConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${CMAKE_CURRENT_LIST_DIR}/onnxferryConfig.cmake
              ${PROJECT_BINARY_DIR}/onnxferryConfigVersion.cmake
        DESTINATION ${package_dir})
