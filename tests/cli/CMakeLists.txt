oreflow_add_tests(cli)
add_dependencies(test_cli product)
