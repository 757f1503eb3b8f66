oreflow_add_tests(plant oreflow_service)

# Kept apart from the program's plugins.
set(OREFLOW_PLUGIN_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/plugins)
oreflow_add_plugin(trouble SOURCES plugins/trouble.cpp)
add_dependencies(test_plant trouble product)
target_compile_definitions(test_plant PRIVATE TROUBLE_DIRECTORY="${OREFLOW_PLUGIN_DIRECTORY}")
