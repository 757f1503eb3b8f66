oreflow_add_plugin(controllers SOURCES pi.cpp rules.cpp)
