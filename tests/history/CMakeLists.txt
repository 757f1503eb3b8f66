oreflow_add_tests(history oreflow_history)
add_dependencies(test_history oreflow alarms features simulators sinks sources tables workbooks)
target_compile_definitions(test_history PRIVATE PLUGIN_FOLDER="${CMAKE_BINARY_DIR}/lib/oreflow")
