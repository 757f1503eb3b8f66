oreflow_add_tests(simulators simulators_objects PkgConfig::highway Threads::Threads)
