add_library(assay INTERFACE)
target_include_directories(assay INTERFACE ..)
