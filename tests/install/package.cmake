# Installs the build in BUILD, moves it, and builds and runs against that the C++ examples and
# the samples of the manual.
cmake_minimum_required(VERSION 3.22)
set(root ${CMAKE_CURRENT_LIST_DIR}/../..)
set(work ${BUILD}/package)
file(REMOVE_RECURSE ${work})

function(run)
  execute_process(COMMAND ${ARGN} COMMAND_ERROR_IS_FATAL ANY)
endfunction()

function(expect pattern program)
  execute_process(COMMAND ${work}/${program} ${ARGN}
    OUTPUT_VARIABLE output COMMAND_ERROR_IS_FATAL ANY)
  if(NOT output MATCHES "${pattern}")
    message(FATAL_ERROR "${program} printed:\n${output}")
  endif()
endfunction()

function(build source folder)
  run(${CMAKE_COMMAND} -S ${source} -B ${work}/${folder} -G ${GENERATOR}
    -DCMAKE_PREFIX_PATH=${work}/moved -DCMAKE_CXX_COMPILER=${COMPILER})
  run(${CMAKE_COMMAND} --build ${work}/${folder})
endfunction()

run(${CMAKE_COMMAND} --install ${BUILD} --prefix ${work}/installed)
file(RENAME ${work}/installed ${work}/moved)
build(${root}/examples examples)

# For uniform numbers the total is near n^3 / 8 + 18 n^2.
expect("result: 2\\.0[0-9]*e\\+07.* in 2 launches" examples/row_sum 500)
expect("sum: 420\n" examples/saxpy)

# Two kinds of image in turns, each bright in one half. The example skips the files' headers.
string(ASCII 1 dark)
string(REPEAT "${dark}" 392 dark_half)
string(REPEAT "~" 392 bright_half)
string(REPEAT "${dark_half}${bright_half}${bright_half}${dark_half}" 50 images)
string(ASCII 1 2 two_labels)
string(REPEAT "${two_labels}" 50 labels)
foreach(part train t10k)
  file(WRITE ${work}/${part}-images-idx3-ubyte "16 bytes of head${images}")
  file(WRITE ${work}/${part}-labels-idx1-ubyte "8 bytes.${labels}")
endforeach()
expect("epoch 3: 100 of 100 test images right" examples/train_mlp ${work} 3)

file(READ ${root}/docs/cpp.md page)
string(REGEX MATCH "```cmake\n([^`]*)```" ignored "${page}")
file(WRITE ${work}/sample/CMakeLists.txt "${CMAKE_MATCH_1}")
while(page MATCHES "```cpp\n([^`]*)```(.*)")
  set(page "${CMAKE_MATCH_2}")
  file(WRITE ${work}/sample/main.cpp "${CMAKE_MATCH_1}")
  build(${work}/sample manual)
  expect("^-?[0-9][0-9.e+-]*\n$" manual/my_program)
endwhile()
