oreflow_add_tests(authors)

# Kept apart from the program's plugins.
set(OREFLOW_PLUGIN_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/plugins)
oreflow_add_plugin(faulty SOURCES plugins/faulty.cpp)
add_dependencies(test_authors faulty product)
target_compile_definitions(test_authors PRIVATE
  FAULTY_DIRECTORY="${OREFLOW_PLUGIN_DIRECTORY}" BUILD_DIRECTORY="${PROJECT_BINARY_DIR}")

# The tests build these against an installation. This only tells clang-tidy how to read them.
file(GLOB outside ${PROJECT_SOURCE_DIR}/sdk/template/*.cpp ${PROJECT_SOURCE_DIR}/examples/plugin/*.cpp)
add_library(outside_plugins OBJECT EXCLUDE_FROM_ALL ${outside})
target_link_libraries(outside_plugins PRIVATE oreflow::sdk)

add_test(NAME abi COMMAND ${PROJECT_SOURCE_DIR}/scripts/abi check)
