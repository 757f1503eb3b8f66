oreflow_add_plugin(modbus_nodes SOURCES actuator.cpp side.cpp sink.cpp LIBRARIES modbuslink)
