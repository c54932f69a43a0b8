cmake_minimum_required(VERSION 3.22)
file(STRINGS pyproject.toml version REGEX "^version = ")
string(REGEX MATCH "[0-9]+(\\.[0-9]+)*" version ${version})
project(frit VERSION ${version} LANGUAGES CXX)

option(FRIT_PYTHON "Build the Python extension" OFF)
option(FRIT_TESTS "Build the C++ tests and examples" ${PROJECT_IS_TOP_LEVEL})
option(FRIT_FFT "Use VkFFT, if it is installed" ON)
option(FRIT_WERROR "Treat warnings as errors" OFF)
option(FRIT_UNITY "Compile each folder as one unit: slower after an edit, much faster at first" ON)
set(FRIT_SANITIZE "" CACHE STRING "Sanitisers to build with, as in address,undefined or thread")

if(NOT CMAKE_BUILD_TYPE AND PROJECT_IS_TOP_LEVEL)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

if(FRIT_SANITIZE)
  # Without optimisation they build several times as fast.
  set(CMAKE_CXX_FLAGS_RELEASE "-g1 -D_GLIBCXX_ASSERTIONS")
  add_compile_options(-fsanitize=${FRIT_SANITIZE} -fno-sanitize-recover=all)
endif()

# Only headers are needed. Drivers are loaded at run time, and src/support compiles what Frit uses
# of fmt and xxHash.
find_path(FRIT_OPENCL_HEADERS CL/cl_icd.h)
find_path(FRIT_FMT_HEADERS fmt/core.h)
find_path(FRIT_XXHASH_HEADERS xxhash.h)
if(NOT FRIT_OPENCL_HEADERS OR NOT FRIT_FMT_HEADERS OR NOT FRIT_XXHASH_HEADERS)
  message(FATAL_ERROR "Building Frit needs the headers of OpenCL, fmt and xxHash. On Debian and Ubuntu:\n"
    "  apt-get install opencl-c-headers libfmt-dev libxxhash-dev libvkfft-dev")
endif()
find_package(Threads REQUIRED)

if(MINGW)
  set(other_system linux)
elseif(CMAKE_SYSTEM_NAME STREQUAL Linux)
  set(other_system windows)
else()
  message(FATAL_ERROR "Frit builds for Linux, and its core for Windows with MinGW. "
    "Another system needs a folder of its own in src/os.")
endif()

# Sets up a target that includes the private headers in src.
function(frit_internal target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${FRIT_UNITY} UNITY_BUILD_MODE GROUP)
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/src)
  target_include_directories(${target} SYSTEM PRIVATE ${FRIT_FMT_HEADERS})
  target_compile_options(${target} PRIVATE
    -ffp-contract=off  # or Arm's fused multiply-adds would change the host's bits
    -Wall -Wextra -Wno-missing-field-initializers $<$<BOOL:${FRIT_WERROR}>:-Werror>
    $<$<CXX_COMPILER_ID:GNU>:-Wno-restrict>)  # GCC 12 sees overlaps in std::string that are not there
endfunction()

# Lists the sources that match `pattern`. In a unity build, those of one folder compile together.
function(frit_sources variable pattern)
  file(GLOB_RECURSE paths CONFIGURE_DEPENDS ${pattern})
  foreach(path ${paths})
    cmake_path(GET path PARENT_PATH folder)
    cmake_path(GET folder FILENAME unit)
    set_source_files_properties(${path} PROPERTIES UNITY_GROUP ${unit})
  endforeach()
  set(${variable} ${paths} PARENT_SCOPE)
endfunction()

# Each kernel file becomes a string literal to include.
file(GLOB_RECURSE kernel_files CONFIGURE_DEPENDS src/*.cl)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${kernel_files})
foreach(path ${kernel_files})
  file(RELATIVE_PATH name ${PROJECT_SOURCE_DIR}/src ${path})
  file(READ ${path} source)
  file(CONFIGURE OUTPUT embedded/${name}.inc CONTENT "R\"cl(@source@)cl\"\n" @ONLY)
endforeach()

frit_sources(core_sources src/*.cpp)
list(FILTER core_sources EXCLUDE REGEX "/src/os/${other_system}/[^/]*$")
add_library(frit STATIC ${core_sources})
add_library(frit::frit ALIAS frit)
frit_internal(frit)
# It includes all of fmt, which from version 12 on must come before any use of fmt's core.
set_source_files_properties(src/support/text.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_compile_features(frit PUBLIC cxx_std_20)
target_include_directories(frit
  PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> PRIVATE ${PROJECT_BINARY_DIR}/embedded)
target_include_directories(frit SYSTEM PUBLIC $<BUILD_INTERFACE:${FRIT_OPENCL_HEADERS}>)
target_include_directories(frit SYSTEM PRIVATE ${FRIT_XXHASH_HEADERS})
target_link_libraries(frit PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
if(FRIT_SANITIZE)
  target_link_options(frit INTERFACE -fsanitize=${FRIT_SANITIZE})
endif()

# VkFFT is only headers. Frit redirects its OpenCL calls to its own queue, pool and kernel cache.
find_path(FRIT_VKFFT_HEADERS vkFFT.h)
if(FRIT_FFT AND FRIT_VKFFT_HEADERS)
  file(STRINGS ${FRIT_VKFFT_HEADERS}/vkFFT.h vkfft_version REGEX "return 10[23][0-9][0-9];")
endif()
if(vkfft_version)
  target_include_directories(frit SYSTEM PRIVATE ${FRIT_VKFFT_HEADERS})
  # VkFFT only generates kernel source, and would take minutes to optimise.
  set_source_files_properties(src/kernels/fourier.cpp PROPERTIES
    COMPILE_DEFINITIONS FRIT_HAS_VKFFT COMPILE_OPTIONS -O0 SKIP_UNITY_BUILD_INCLUSION ON)
elseif(FRIT_FFT)
  message(WARNING "VkFFT 1.2 or 1.3 was not found, so fft will run on NumPy and not on the device. "
    "Install it (libvkfft-dev on Debian and Ubuntu), or set FRIT_VKFFT_HEADERS to the folder of vkFFT.h.")
endif()

if(FRIT_PYTHON)
  add_subdirectory(bindings)
endif()
if(PROJECT_IS_TOP_LEVEL AND NOT SKBUILD)
  include(cmake/install.cmake)
endif()

if(FRIT_TESTS)
  enable_testing()
  # The package's test and the benchmark compile these; here they join the linter's commands.
  add_subdirectory(examples EXCLUDE_FROM_ALL)
  add_library(launch_loop OBJECT benchmarks/launch_loop.cpp)
  frit_internal(launch_loop)
  target_link_libraries(launch_loop PRIVATE frit::frit)
  add_subdirectory(tests/cpp)
endif()
