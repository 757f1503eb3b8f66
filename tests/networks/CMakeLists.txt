oreflow_add_tests(networks networks_objects baseline_textures_objects frothsim sources_objects video_objects)
add_dependencies(test_networks product)
add_test(NAME network_tools COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/run-tools-test ${CMAKE_CURRENT_BINARY_DIR}/venv)
