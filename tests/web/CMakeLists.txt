oreflow_add_tests(web oreflow_web features_objects)

find_program(PYTHON python3 HINTS /usr/bin)
foreach(name security api browser)
  add_test(NAME web_${name} COMMAND ${PYTHON} -B -m unittest -v ${name}_test
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(web_${name} PROPERTIES TIMEOUT 900 ENVIRONMENT OREFLOW=$<TARGET_FILE:oreflow>)
endforeach()
