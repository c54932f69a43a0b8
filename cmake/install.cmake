# The C++ package: the library, its public headers, and what find_package(frit) needs.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/frit)
install(TARGETS frit EXPORT frit INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/frit TYPE INCLUDE)
install(FILES LICENSE TYPE DOC)
install(EXPORT frit NAMESPACE frit:: FILE frit-targets.cmake DESTINATION ${package_folder})
write_basic_package_version_file(frit-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES cmake/frit-config.cmake ${PROJECT_BINARY_DIR}/frit-config-version.cmake
  DESTINATION ${package_folder})
