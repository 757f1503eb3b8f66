oreflow_add_tests(control controllers_objects modbuslink AT_ONCE 3)
add_dependencies(test_control oreflow advisers classifiers controllers features filters froth_plant modbus_nodes
  paper_segmenters selectors sides simulators sinks sources tables video)
