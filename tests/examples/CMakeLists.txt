oreflow_add_tests(examples)
add_dependencies(test_examples product)
