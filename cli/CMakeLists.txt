find_package(CLI11 REQUIRED)

# The command is a library too, so that the Python package's script runs the same code.
file(GLOB sources CONFIGURE_DEPENDS *.cc)
add_library(onnxferry_cli STATIC ${sources})
target_link_libraries(onnxferry_cli PUBLIC onnxferry_api PRIVATE CLI11::CLI11)
# Parsing arguments takes no time, but optimising the parser does.
set_source_files_properties(arguments.cc PROPERTIES COMPILE_OPTIONS -O0)

add_executable(onnxferry_command program/main.cc)
target_link_libraries(onnxferry_command PRIVATE onnxferry_cli)
set_target_properties(onnxferry_command PROPERTIES OUTPUT_NAME onnxferry)
