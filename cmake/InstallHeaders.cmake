# Installs the public headers and all that they include. Their includes gain the prefix "onnxferry/",
# so that a user's own core/ or api/ folder cannot clash with ours. <onnxferry/onnxferry.h> includes
# them all.

cmake_policy(VERSION 3.25)

set(pending
  api/onnxferry.h
  frontend/files/arrays.h
  onnx_emit/functions.h
  onnx_emit/layers.h
  onnx_emit/reductions.h)
file(GLOB loaders RELATIVE ${source_dir} ${source_dir}/frontend/*/load.h)
list(APPEND pending ${loaders})

file(REMOVE_RECURSE ${staging_dir})
list(TRANSFORM pending REPLACE ".+" "#include \"onnxferry/\\0\"\n" OUTPUT_VARIABLE includes)
file(WRITE ${staging_dir}/onnxferry.h "#pragma once\n\n" ${includes})

set(own_include "#include \"((api|core|frontend|onnx_emit|runtime_check|translators)/[^\"]+)\"")
while(pending)
  list(POP_FRONT pending header)
  if(EXISTS ${staging_dir}/${header})
    continue()
  endif()
  file(READ ${source_dir}/${header} text)
  string(REGEX MATCHALL "${own_include}" included "${text}")
  list(TRANSFORM included REPLACE "${own_include}" "\\1")
  list(APPEND pending ${included})
  string(REGEX REPLACE "${own_include}" "#include \"onnxferry/\\1\"" text "${text}")
  file(WRITE ${staging_dir}/${header} "${text}")
endwhile()

cmake_path(ABSOLUTE_PATH include_dir BASE_DIRECTORY ${CMAKE_INSTALL_PREFIX})
file(INSTALL ${staging_dir} DESTINATION ${include_dir})
