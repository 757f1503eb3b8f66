oreflow_add_tests(core oreflow_core sides_objects)

# Kept apart from the program's plugins.
set(OREFLOW_PLUGIN_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/plugins)
oreflow_add_plugin(probe SOURCES plugins/probe.cpp)
add_dependencies(test_core probe)
target_compile_definitions(test_core PRIVATE PROBE_DIRECTORY="${OREFLOW_PLUGIN_DIRECTORY}")
