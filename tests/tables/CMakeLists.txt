find_library(CSV_LIBRARY csv REQUIRED)
oreflow_add_tests(tables tables_objects workbooks_objects sinks_objects ${CSV_LIBRARY})
