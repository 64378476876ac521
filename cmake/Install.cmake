# The program, the farm's driver, the examples and the manual; and the library, for find_package(lightproof).
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

# Its libraries are found beside it, as in a conda environment, or else where they were when it was built.
set_target_properties(lightproof PROPERTIES INSTALL_RPATH "$ORIGIN/../${CMAKE_INSTALL_LIBDIR};${CMAKE_BUILD_RPATH}"
                                            INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS lightproof)
install(PROGRAMS farm/lightproof_farm.py TYPE BIN RENAME lightproof-farm)
install(DIRECTORY scenes docs DESTINATION ${CMAKE_INSTALL_DATADIR}/lightproof PATTERN "*.py" EXCLUDE PATTERN __pycache__ EXCLUDE)
install(FILES README.md CHANGELOG.md LICENSE DESTINATION ${CMAKE_INSTALL_DATADIR}/lightproof)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/lightproof)
set_target_properties(lightproof_library PROPERTIES EXPORT_NAME lightproof)
set_target_properties(lightproof_archive PROPERTIES EXPORT_NAME archive)
install(TARGETS lightproof_library lightproof_archive EXPORT lightproof)
install(EXPORT lightproof NAMESPACE lightproof:: FILE lightproof-targets.cmake DESTINATION ${package_folder})
install(DIRECTORY include/lightproof TYPE INCLUDE)
configure_file(cmake/lightproof-config.cmake.in package/lightproof-config.cmake @ONLY)
write_basic_package_version_file(package/lightproof-config-version.cmake COMPATIBILITY SameMinorVersion)
install(DIRECTORY ${PROJECT_BINARY_DIR}/package/ DESTINATION ${package_folder})
