add_executable(time_spool time_spool.cpp)
target_link_libraries(time_spool PRIVATE spool fmt::fmt)
