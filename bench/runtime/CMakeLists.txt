# Apart from the program's plugins: bench/runtime/run puts this folder on OREFLOW_PLUGIN_PATH.
set(OREFLOW_PLUGIN_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
oreflow_add_plugin(idle_nodes SOURCES idle_nodes.cpp)
