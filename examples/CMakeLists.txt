# A project of its own that uses an installed Frit, and also a part of Frit's build.
cmake_minimum_required(VERSION 3.22)
project(frit_examples LANGUAGES CXX)

if(PROJECT_IS_TOP_LEVEL)
  find_package(frit 0.1 REQUIRED)
endif()

foreach(example row_sum saxpy train_mlp)
  add_executable(${example} ${example}.cpp)
  target_link_libraries(${example} PRIVATE frit::frit)
endforeach()
