find_package(SQLite3 REQUIRED)
add_library(spool STATIC outbox.cpp spool.cpp)
target_include_directories(spool PUBLIC ..)
target_link_libraries(spool PUBLIC oreflow::sdk PRIVATE SQLite::SQLite3)
