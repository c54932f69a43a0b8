# Puts the licences of the libraries that are compiled into the extension among the wheel's own.

# Installs the comment that a header starts with.
function(frit_notice name header)
  file(READ ${header} start LIMIT 8000)
  string(REGEX MATCH "^[^#]*Copyright[^#]*" notice "${start}")
  if(NOT notice)
    message(FATAL_ERROR "${header} does not start with its licence.")
  endif()
  file(WRITE ${PROJECT_BINARY_DIR}/notices/${name}.txt "${notice}")
endfunction()

file(REMOVE_RECURSE ${PROJECT_BINARY_DIR}/notices)
frit_notice(fmt ${FRIT_FMT_HEADERS}/fmt/format.h)
frit_notice(xxHash ${FRIT_XXHASH_HEADERS}/xxhash.h)
find_file(FRIT_ROBIN_MAP tsl/robin_map.h HINTS ${nanobind_ROOT}/../ext/robin_map/include
  NO_CACHE REQUIRED)
frit_notice(robin-map ${FRIT_ROBIN_MAP})
if(vkfft_version)
  frit_notice(VkFFT ${FRIT_VKFFT_HEADERS}/vkFFT.h)
endif()
execute_process(COMMAND ${Python_EXECUTABLE} -c [[
from importlib.metadata import files
print(next(f for f in files("nanobind") if "-info" in f.parts[0] and f.name == "LICENSE").read_text())
]]
  OUTPUT_FILE ${PROJECT_BINARY_DIR}/notices/nanobind.txt COMMAND_ERROR_IS_FATAL ANY)
install(DIRECTORY ${PROJECT_BINARY_DIR}/notices/ DESTINATION ${SKBUILD_METADATA_DIR}/licenses)
