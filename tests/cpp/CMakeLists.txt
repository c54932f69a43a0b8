# A system has no GoogleTest for another processor, but may have its source.
if(CMAKE_CROSSCOMPILING)
  set(FRIT_GTEST_SOURCE /usr/src/googletest CACHE PATH "GoogleTest's source")
  set(BUILD_GMOCK OFF CACHE BOOL "")
  add_subdirectory(${FRIT_GTEST_SOURCE} googletest EXCLUDE_FROM_ALL)
else()
  find_package(GTest REQUIRED)
endif()

frit_sources(sources *.cpp)
add_executable(core_tests ${sources})
frit_internal(core_tests)
target_link_libraries(core_tests PRIVATE frit::frit GTest::gtest_main)
if(CMAKE_CROSSCOMPILING)
  return()
endif()

# The shim must be in place before the first device is listed, so these have their own process.
add_executable(fault_tests ../shim/shim.cpp ../shim/faults_test.cpp)
frit_internal(fault_tests)
target_link_libraries(fault_tests PRIVATE frit::frit GTest::gtest_main ${CMAKE_DL_LIBS})

add_test(NAME faults COMMAND fault_tests)
add_test(NAME core COMMAND core_tests)
add_test(NAME package COMMAND ${CMAKE_COMMAND} -DBUILD=${PROJECT_BINARY_DIR}
  -DGENERATOR=${CMAKE_GENERATOR} -DCOMPILER=${CMAKE_CXX_COMPILER}
  -P ${PROJECT_SOURCE_DIR}/tests/install/package.cmake)
# GCC 12's sanitiser guesses where a loaded library's thread-local memory lies, and its leak check
# crashes when the guess is wrong. It scans that memory anyway, as the loader's.
set(settings FRIT_CACHE_DIR=/dev/null ASAN_OPTIONS=intercept_tls_get_addr=0
  LSAN_OPTIONS=suppressions=${CMAKE_CURRENT_SOURCE_DIR}/leaks.supp)
set_tests_properties(core package PROPERTIES ENVIRONMENT "${settings}")
set_tests_properties(faults PROPERTIES ENVIRONMENT "${settings};FRIT_DEVICE=portable")
