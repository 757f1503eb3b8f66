add_library(output STATIC output_file.cpp)
target_include_directories(output PUBLIC ..)
target_link_libraries(output PUBLIC oreflow::sdk PRIVATE fmt::fmt)
