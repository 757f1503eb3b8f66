find_package(OpenSSL REQUIRED)
pkg_check_modules(sodium REQUIRED IMPORTED_TARGET libsodium)
oreflow_add_part(web oreflow_history oreflow_learning oreflow_service oreflow_tracking opencv::imgproc
  OpenSSL::SSL PkgConfig::sodium PkgConfig::report_jpeg)
# Its time goes into the kernel and libraries, and Beast and JSON compile much faster this way.
target_compile_options(oreflow_web PRIVATE -O1)

# Editing the page costs only a link.
file(GLOB_RECURSE page_files CONFIGURE_DEPENDS page/*)
add_custom_command(OUTPUT embedded_page.cpp DEPENDS embed_page.cmake ${page_files}
  COMMAND ${CMAKE_COMMAND} -DPAGE=${CMAKE_CURRENT_SOURCE_DIR}/page -DOUTPUT=embedded_page.cpp
          -P ${CMAKE_CURRENT_SOURCE_DIR}/embed_page.cmake)
target_sources(oreflow_web PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/embedded_page.cpp)
