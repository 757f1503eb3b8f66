oreflow_add_tests(history oreflow_history)
add_dependencies(test_history oreflow alarms features simulators sinks sources workbooks)
