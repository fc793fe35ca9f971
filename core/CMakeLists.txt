find_package(Eigen3 3.4 REQUIRED NO_MODULE)

onnxferry_component(core)
target_link_libraries(onnxferry_core PUBLIC absl::strings absl::str_format absl::flat_hash_map PRIVATE Eigen3::Eigen)
