pkg_check_modules(xlsxwriter REQUIRED IMPORTED_TARGET GLOBAL xlsxwriter)
oreflow_add_plugin(workbooks SOURCES writer.cpp LIBRARIES output PkgConfig::xlsxwriter)
