# Compiler settings for all of our own code. Results must not depend on the compiler fusing a
# multiplication with an addition, and integers wrap as they do in the frameworks.
add_library(onnxferry_settings INTERFACE)
target_include_directories(onnxferry_settings INTERFACE ${PROJECT_SOURCE_DIR})
target_compile_options(onnxferry_settings INTERFACE
  -Wall -Wextra -Wno-missing-field-initializers -Wno-sign-compare
  -ffp-contract=off -fwrapv -fno-math-errno -fno-semantic-interposition)

# Makes the library `onnxferry_<name>` from every source file in and below the current folder.
function(onnxferry_component name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cc)
  add_library(onnxferry_${name} STATIC ${sources})
  target_link_libraries(onnxferry_${name} PUBLIC onnxferry_settings)
endfunction()

# Generates `std::vector<Family<row>> <function>()`, which lists the table of each family file
# `<folder>/<framework>/<family>.cc`. The file defines `<framework>::<Family><suffix>()`, so a new
# family needs no edit elsewhere. Files in deeper folders are helpers and have no table.
function(onnxferry_gather_families target folder header row function suffix)
  file(GLOB files CONFIGURE_DEPENDS RELATIVE ${folder} ${folder}/*/*.cc)
  foreach(file IN LISTS files)
    cmake_path(GET file PARENT_PATH framework)
    cmake_path(GET file STEM family)
    set(table "")
    string(REPLACE "_" ";" words ${family})
    foreach(word IN LISTS words)
      string(SUBSTRING ${word} 0 1 initial)
      string(SUBSTRING ${word} 1 -1 rest)
      string(TOUPPER ${initial} initial)
      string(APPEND table ${initial}${rest})
    endforeach()
    string(APPEND declarations "namespace ${framework} { std::span<const ${row}> ${table}${suffix}(); }\n")
    string(APPEND families "    {\"${framework}\", ${framework}::${table}${suffix}()},\n")
  endforeach()
  set(output ${CMAKE_CURRENT_BINARY_DIR}/${function}.cc)
  file(CONFIGURE OUTPUT ${output} @ONLY CONTENT [[
#include "@header@"
namespace onnxferry {
@declarations@
std::vector<Family<@row@>> @function@() {
  return {
@families@  };
}
}
]])
  target_sources(${target} PRIVATE ${output})
endfunction()

# Generates `std::string_view onnxferry::<function>()`, which returns the files' text, joined.
function(onnxferry_embed target function)
  foreach(file IN LISTS ARGN)
    file(READ ${file} content)
    string(APPEND text "${content}")
  endforeach()
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${ARGN})
  set(output ${CMAKE_CURRENT_BINARY_DIR}/${function}.cc)
  file(CONFIGURE OUTPUT ${output} @ONLY CONTENT [[
#include <string_view>
namespace onnxferry {
std::string_view @function@() { return R"embedded(@text@)embedded"; }
}
]])
  target_sources(${target} PRIVATE ${output})
endfunction()

# Makes a shared library export only what a version script lists.
function(onnxferry_limit_exports target script)
  target_link_options(${target} PRIVATE LINKER:--version-script=${script})
  set_property(TARGET ${target} APPEND PROPERTY LINK_DEPENDS ${script})
endfunction()
