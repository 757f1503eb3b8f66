oreflow_add_tests(mqtt mqtt_objects)
add_dependencies(test_mqtt oreflow mqtt features simulators sinks sources)
