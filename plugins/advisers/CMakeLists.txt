oreflow_add_plugin(advisers SOURCES state.cpp)
