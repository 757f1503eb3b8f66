oreflow_add_plugin(froth_plant SOURCES cell.cpp LIBRARIES frothsim plantsim)
