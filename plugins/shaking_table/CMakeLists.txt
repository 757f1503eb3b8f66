file(GLOB sources CONFIGURE_DEPENDS *.cpp)
oreflow_add_plugin(shaking_table SOURCES ${sources} LIBRARIES assay opencv::imgproc fmt::fmt)
target_include_directories(shaking_table_objects INTERFACE .)
