file(GLOB sources CONFIGURE_DEPENDS *.cpp watershed/*.cpp)
oreflow_add_plugin(segmenters SOURCES ${sources} LIBRARIES PkgConfig::highway)
target_include_directories(segmenters_objects PUBLIC .)
# At -O2 alone, GCC leaves loops of unknown length scalar. Its packing of straight code into vectors costs time here.
target_compile_options(segmenters_objects PRIVATE -ftree-vectorize -fno-tree-slp-vectorize)
