oreflow_add_tests(spool spool messages)
