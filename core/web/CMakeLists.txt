find_package(OpenSSL REQUIRED)
pkg_check_modules(sodium REQUIRED IMPORTED_TARGET libsodium)
oreflow_add_part(web oreflow_history oreflow_learning oreflow_service opencv::imgproc
  OpenSSL::SSL PkgConfig::sodium PkgConfig::report_jpeg)
# Its time goes into the kernel and libraries, and Beast and JSON compile much faster this way.
target_compile_options(oreflow_web PRIVATE -O1)

# The assembler puts the page's files into the program, so that editing one costs only a link.
file(GLOB_RECURSE page_files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/page page/*)
set(embedded "")
set(embedded_paths "")
foreach(name IN LISTS page_files)
  set(path ${CMAKE_CURRENT_SOURCE_DIR}/page/${name})
  string(APPEND embedded ".asciz \"${name}\"\n.incbin \"${path}\"\n.byte 0\n")
  list(APPEND embedded_paths ${path})
endforeach()
file(CONFIGURE OUTPUT embedded_page.cpp @ONLY CONTENT [[
asm(R"(
.pushsection .rodata
.global oreflow_embedded_page
oreflow_embedded_page:
@embedded@.byte 0
.popsection
)");
]])
target_sources(oreflow_web PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/embedded_page.cpp)
set_source_files_properties(${CMAKE_CURRENT_BINARY_DIR}/embedded_page.cpp PROPERTIES
  OBJECT_DEPENDS "${embedded_paths}")
