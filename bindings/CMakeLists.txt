find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module NumPy)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)

frit_sources(sources *.cpp)
# Without a domain, nanobind shares its table of types with other modules, and PyOpenCL binds some
# of OpenCL's structs too.
nanobind_add_module(_core NB_DOMAIN frit NOMINSIZE NB_SUPPRESS_WARNINGS ${sources})
frit_internal(_core)
target_include_directories(_core PRIVATE .)
target_link_libraries(_core PRIVATE frit::frit Python::NumPy)
# It defines the table of NumPy's functions, which the other files only declare.
set_source_files_properties(ndarray/numpy_api.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
install(TARGETS _core LIBRARY DESTINATION frit)
if(SKBUILD)
  include(${PROJECT_SOURCE_DIR}/cmake/notices.cmake)
endif()
