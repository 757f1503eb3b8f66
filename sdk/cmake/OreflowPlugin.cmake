# oreflow_add_plugin(NAME SOURCES file... [LIBRARIES library...])
#
# Builds NAME.so and its manifest, in OREFLOW_PLUGIN_DIRECTORY or else the current build folder.
# Tests link NAME_objects.
function(oreflow_add_plugin name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES")
  add_library(${name}_objects OBJECT ${arg_SOURCES})
  target_link_libraries(${name}_objects PUBLIC oreflow::sdk ${arg_LIBRARIES})
  set_target_properties(${name}_objects PROPERTIES POSITION_INDEPENDENT_CODE ON)

  add_library(${name} MODULE ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/plugin_entry.cpp)
  target_link_libraries(${name} PRIVATE ${name}_objects)
  target_link_options(${name} PRIVATE
    LINKER:--version-script=${CMAKE_CURRENT_FUNCTION_LIST_DIR}/plugin.map LINKER:-z,now)
  set_target_properties(${name} PROPERTIES PREFIX "")
  if(OREFLOW_PLUGIN_DIRECTORY)
    set_target_properties(${name} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${OREFLOW_PLUGIN_DIRECTORY})
  endif()
  set_property(GLOBAL APPEND PROPERTY OREFLOW_PLUGINS ${name})
  add_custom_command(TARGET ${name} POST_BUILD
    COMMAND oreflow::manifest $<TARGET_FILE:${name}> $<TARGET_FILE_DIR:${name}>/${name}.manifest
    VERBATIM)
endfunction()
