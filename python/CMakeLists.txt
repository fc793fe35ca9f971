execute_process(COMMAND ${Python_EXECUTABLE} -m pybind11 --cmakedir
  OUTPUT_VARIABLE pybind11_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(pybind11 CONFIG REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS native/*.cc)
pybind11_add_module(onnxferry_python NO_EXTRAS ${sources})
target_link_libraries(onnxferry_python PRIVATE onnxferry_cli)
onnxferry_limit_exports(onnxferry_python ${CMAKE_CURRENT_SOURCE_DIR}/native/exports.map)

# With PYTHONPATH=build/python, the package imports from the build, and edits to it show at once.
set(staged ${CMAKE_CURRENT_BINARY_DIR}/onnxferry)
set_target_properties(onnxferry_python PROPERTIES OUTPUT_NAME _native LIBRARY_OUTPUT_DIRECTORY ${staged})
file(GLOB entries CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/onnxferry onnxferry/*)
list(REMOVE_ITEM entries __pycache__)
file(MAKE_DIRECTORY ${staged})
foreach(entry IN LISTS entries)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/onnxferry/${entry} ${staged}/${entry} SYMBOLIC)
endforeach()

install(TARGETS onnxferry_python LIBRARY DESTINATION onnxferry COMPONENT python EXCLUDE_FROM_ALL)
