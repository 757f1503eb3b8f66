oreflow_add_tests(nats nats_objects AT_ONCE 4)

# Kept apart from the program's plugins.
set(OREFLOW_PLUGIN_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/plugins)
oreflow_add_plugin(traps SOURCES plugins/traps.cpp)
add_dependencies(test_nats oreflow traps nats alarms classifiers features filters modbus_nodes segmenters simulators sinks
  sources video)
target_compile_definitions(test_nats PRIVATE TRAPS_DIRECTORY="${OREFLOW_PLUGIN_DIRECTORY}")
target_include_directories(test_nats PRIVATE ${PROJECT_SOURCE_DIR}/plugins)
