find_package(GTest REQUIRED)
include(GoogleTest)

# One program for each folder of C++ tests, linked to the component of the same name.
file(GLOB components RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/cpp CONFIGURE_DEPENDS cpp/*)
list(REMOVE_ITEM components support)
foreach(component IN LISTS components)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS cpp/${component}/*.cc)
  add_executable(${component}_test ${sources})
  target_link_libraries(${component}_test PRIVATE onnxferry_${component} GTest::gmock_main)
  target_compile_options(${component}_test PRIVATE -O0)
  gtest_discover_tests(${component}_test DISCOVERY_MODE PRE_TEST
    WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
endforeach()

add_subdirectory(fuzz)
