oreflow_add_part(service oreflow_learning yaml-cpp)
