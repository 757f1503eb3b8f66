find_package(date REQUIRED GLOBAL)
add_library(messages STATIC reading.cpp record_message.cpp tag_input.cpp utc_time.cpp)
target_include_directories(messages PUBLIC ..)
target_link_libraries(messages PUBLIC oreflow::sdk PRIVATE date::date fmt::fmt)
# date.h leaves its seconds unset where they cannot be read, which unix_time_of rules out first.
set_source_files_properties(utc_time.cpp PROPERTIES COMPILE_OPTIONS $<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>)
