# Defines `onnxferry_onnx`: ONNX's protos, schemas, checker and shape inference.
#
# Distributions carry an ONNX that is years old, so this compiles the sources that ONNX ships inside
# its Python package. They get a namespace of their own and hidden symbols, so that the result
# loads beside any other ONNX.

find_package(Protobuf REQUIRED)

set(onnx_version 1.24.0)
execute_process(
  COMMAND ${Python_EXECUTABLE} -c
          "import importlib.metadata as m; d = m.distribution('onnx'); print(d.version, d.locate_file(''), sep=';', end='')"
  OUTPUT_VARIABLE onnx_package ERROR_QUIET)
list(POP_FRONT onnx_package onnx_found_version onnx_root)
if(NOT onnx_found_version VERSION_EQUAL onnx_version)
  message(FATAL_ERROR "The build needs ONNX's sources: ${Python_EXECUTABLE} -m pip install onnx==${onnx_version}")
endif()

set(onnx_generated ${PROJECT_BINARY_DIR}/onnx_generated)
set(onnx_namespace onnxferry_onnx)
foreach(name onnx-ml onnx-operators-ml onnx-data)
  file(READ ${onnx_root}/onnx/${name}.proto proto)
  string(REPLACE "package onnx;" "package ${onnx_namespace};" proto "${proto}")
  file(GENERATE OUTPUT ${onnx_generated}/onnx/${name}.proto CONTENT "${proto}")
  list(APPEND onnx_protos ${onnx_generated}/onnx/${name}.proto)
  list(APPEND onnx_proto_sources ${onnx_generated}/onnx/${name}.pb.cc ${onnx_generated}/onnx/${name}.pb.h)
endforeach()
add_custom_command(
  OUTPUT ${onnx_proto_sources}
  COMMAND protobuf::protoc -I ${onnx_generated} --cpp_out ${onnx_generated} ${onnx_protos}
  DEPENDS ${onnx_protos})

# ONNX can only register whole opsets. This lists each schema, so that it can be made on first use.
block()
  foreach(header operator_sets.h operator_sets_ml.h)
    file(STRINGS ${onnx_root}/onnx/defs/${header} declarations REGEX "^class ONNX_OPERATOR_SET_SCHEMA")
    string(REGEX MATCHALL "[A-Za-z]+, [0-9]+, [A-Za-z0-9]+" schemas "${declarations}")
    list(TRANSFORM schemas REPLACE "(.+), (.+), (.+)" "{\"\\3\", onnx::GetOpSchema<onnx::\\3_\\1_ver\\2>},\n")
    string(APPEND makers ${schemas})
  endforeach()
  file(GENERATE OUTPUT ${onnx_generated}/onnx_schema_makers.inc CONTENT "${makers}")
endblock()

file(GLOB_RECURSE onnx_sources
  ${onnx_root}/onnx/common/*.cc ${onnx_root}/onnx/defs/*.cc ${onnx_root}/onnx/shape_inference/*.cc)
list(FILTER onnx_sources EXCLUDE REGEX "ir_pb_converter|interned_strings")

add_library(onnxferry_onnx STATIC ${onnx_sources} ${onnx_root}/onnx/checker.cc ${onnx_proto_sources})
target_include_directories(onnxferry_onnx SYSTEM PUBLIC ${onnx_generated} ${onnx_root})
target_compile_definitions(onnxferry_onnx PUBLIC
  ONNX_ML=1 ONNX_NAMESPACE=${onnx_namespace} ONNX_USE_LITE_PROTO=1
  __ONNX_NO_DOC_STRINGS __ONNX_DISABLE_STATIC_REGISTRATION)
target_compile_options(onnxferry_onnx PRIVATE -O1 -w)
target_link_libraries(onnxferry_onnx PUBLIC protobuf::libprotobuf-lite)
set_target_properties(onnxferry_onnx PROPERTIES CXX_VISIBILITY_PRESET hidden)

# The schemas use a small part of the inliner. The linker drops the rest, and with it the need for
# ONNX's version converter.
set(onnx_inliner ${onnx_root}/onnx/inliner/inliner.cc)
target_sources(onnxferry_onnx PRIVATE ${onnx_inliner})
set_source_files_properties(${onnx_inliner} PROPERTIES COMPILE_OPTIONS "-ffunction-sections;-fdata-sections")
target_link_options(onnxferry_onnx INTERFACE LINKER:--gc-sections)
