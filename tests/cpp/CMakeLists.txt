find_package(GTest REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(core_tests ${sources})
frit_internal(core_tests)
target_link_libraries(core_tests PRIVATE frit::frit GTest::gtest_main)

# The shim must be in place before the first device is listed, so these have their own process.
add_executable(fault_tests ../shim/shim.cpp ../shim/faults_test.cpp)
frit_internal(fault_tests)
target_link_libraries(fault_tests PRIVATE frit::frit GTest::gtest_main ${CMAKE_DL_LIBS})

add_test(NAME faults COMMAND fault_tests)
add_test(NAME core COMMAND core_tests)
add_test(NAME row_sum_example COMMAND row_sum 500)
# For uniform numbers the total is near n^3 / 8 + 18 n^2.
set_tests_properties(row_sum_example PROPERTIES
  PASS_REGULAR_EXPRESSION "result: 2\\.0[0-9]*e\\+07.* in 2 launches")
add_test(NAME saxpy_example COMMAND saxpy)
set_tests_properties(saxpy_example PROPERTIES PASS_REGULAR_EXPRESSION "sum: 420\n")
set(settings FRIT_CACHE_DIR=/dev/null LSAN_OPTIONS=suppressions=${CMAKE_CURRENT_SOURCE_DIR}/leaks.supp)
set_tests_properties(core row_sum_example saxpy_example PROPERTIES ENVIRONMENT "${settings}")
set_tests_properties(faults PROPERTIES ENVIRONMENT "${settings};FRIT_DEVICE=portable")
