pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash)
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
oreflow_add_plugin(networks SOURCES ${sources}
  LIBRARIES opencv::imgproc fmt::fmt PkgConfig::highway PkgConfig::xxhash TBB::tbb)
target_include_directories(networks_objects PUBLIC .)

# fetch-openvino puts it there. Without it the nodes still exist, and say what is missing.
set(openvino ${PROJECT_BINARY_DIR}/lib/openvino)
file(GLOB openvino_library CONFIGURE_DEPENDS ${openvino}/libs/libopenvino.so.*)
if(openvino_library)
  target_link_libraries(networks_objects PUBLIC ${openvino_library})
  target_include_directories(networks_objects SYSTEM PRIVATE ${openvino}/include)
  target_compile_definitions(networks_objects PUBLIC OREFLOW_HAS_OPENVINO)
endif()
