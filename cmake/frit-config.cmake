# What find_package(frit) reads. It defines the target frit::frit.
include(CMakeFindDependencyMacro)
find_dependency(Threads)

find_path(FRIT_OPENCL_HEADERS CL/cl.h)
if(NOT FRIT_OPENCL_HEADERS)
  set(frit_FOUND FALSE)
  set(frit_NOT_FOUND_MESSAGE "Frit needs the OpenCL headers; on Debian, install opencl-c-headers")
elseif(NOT TARGET frit::frit)
  include(${CMAKE_CURRENT_LIST_DIR}/frit-targets.cmake)
  target_include_directories(frit::frit INTERFACE ${FRIT_OPENCL_HEADERS})
endif()
