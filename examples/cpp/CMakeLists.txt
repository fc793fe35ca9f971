# cmake -S examples/cpp -B build-example -DCMAKE_PREFIX_PATH=<where onnxferry is installed>
cmake_minimum_required(VERSION 3.25)
project(export_example LANGUAGES CXX)

find_package(onnxferry 0.1 REQUIRED)

add_executable(export_example main.cc)
target_link_libraries(export_example PRIVATE onnxferry::onnxferry)
