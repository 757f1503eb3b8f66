find_library(CSV_LIBRARY csv REQUIRED)
oreflow_add_tests(tables tables_objects workbooks_objects sinks_objects oreflow_learning ${CSV_LIBRARY})
