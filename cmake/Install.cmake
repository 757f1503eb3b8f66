# What `cmake --install` puts under a prefix. Each component is a Debian package (see scripts/package).
set(version_file ${PROJECT_BINARY_DIR}/lib/cmake/oreflow/oreflowConfigVersion.cmake)
include(CMakePackageConfigHelpers)
write_basic_package_version_file(${version_file} COMPATIBILITY SameMinorVersion)

# The build tree serves plugin authors as an installation does.
file(GLOB cmake_files CONFIGURE_DEPENDS sdk/cmake/*)
foreach(file IN LISTS cmake_files)
  configure_file(${file} lib/cmake/oreflow/ COPYONLY)
endforeach()
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/sdk/include ${PROJECT_BINARY_DIR}/include SYMBOLIC)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/sdk/template ${PROJECT_BINARY_DIR}/share/oreflow/plugin-template SYMBOLIC)
set_target_properties(oreflow_testing PROPERTIES ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set_target_properties(oreflow-manifest PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/libexec)

set(manual ${PROJECT_BINARY_DIR}/oreflow.1)
add_custom_command(OUTPUT ${manual} DEPENDS oreflow packaging/write-manual
  COMMAND ${PROJECT_SOURCE_DIR}/packaging/write-manual $<TARGET_FILE:oreflow> ${manual} VERBATIM)
add_custom_target(manual DEPENDS ${manual})
add_dependencies(product manual oreflow_testing)

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME oreflow)
set_target_properties(oreflow PROPERTIES INSTALL_RPATH $ORIGIN/../lib)
install(TARGETS oreflow DESTINATION bin)
install(TARGETS oreflow_sdk DESTINATION lib)
install(DIRECTORY graphs DESTINATION share/oreflow)
# A user's own exports lie in models/ too, and are not the product's.
install(DIRECTORY models DESTINATION share/oreflow FILES_MATCHING REGEX "/(bubbles|belt)[^/]*$")
install(DIRECTORY docs examples DESTINATION share/doc/oreflow USE_SOURCE_PERMISSIONS)
install(FILES README.md CHANGELOG.md LICENSE NOTICE.md DESTINATION share/doc/oreflow)
install(FILES ${manual} DESTINATION share/man/man1)
install(FILES packaging/completion.bash DESTINATION share/bash-completion/completions RENAME oreflow)

# Those that bring large libraries.
set(package_of_video oreflow-video)
set(package_of_v4l2 oreflow-v4l2)
set(package_of_gige oreflow-gige)
set(package_of_pictures oreflow-pictures)
set(package_of_networks oreflow-networks)
foreach(plugin IN LISTS plugins)
  set(package oreflow)
  if(package_of_${plugin})
    set(package ${package_of_${plugin}})
  endif()
  set_target_properties(${plugin} PROPERTIES INSTALL_RPATH "$ORIGIN/..;$ORIGIN/openvino")
  install(TARGETS ${plugin} DESTINATION lib/oreflow COMPONENT ${package})
  install(FILES ${OREFLOW_PLUGIN_DIRECTORY}/${plugin}.manifest DESTINATION lib/oreflow COMPONENT ${package})
endforeach()
install(DIRECTORY ${PROJECT_BINARY_DIR}/lib/openvino/libs/ DESTINATION lib/oreflow/openvino
  COMPONENT oreflow-networks OPTIONAL)

install(DIRECTORY sdk/include/oreflow DESTINATION include COMPONENT oreflow-dev)
install(DIRECTORY sdk/template/ DESTINATION share/oreflow/plugin-template COMPONENT oreflow-dev)
install(FILES ${cmake_files} ${version_file} DESTINATION lib/cmake/oreflow COMPONENT oreflow-dev)
install(TARGETS oreflow_testing DESTINATION lib COMPONENT oreflow-dev)
install(TARGETS oreflow-manifest DESTINATION libexec COMPONENT oreflow-dev)
