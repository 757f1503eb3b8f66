file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(tablesim STATIC ${sources})
target_include_directories(tablesim PUBLIC ..)
target_link_libraries(tablesim PUBLIC oreflow::sdk assay PRIVATE opencv::imgproc)
