file(GLOB_RECURSE test_sources CONFIGURE_DEPENDS *.cpp)
lightproof_unify(test_sources)
add_executable(lightproof_tests ${test_sources})
target_include_directories(lightproof_tests PRIVATE .)
target_link_libraries(lightproof_tests PRIVATE lightproof_library lightproof_internals GTest::gtest_main GTest::gmock
                                               draco::draco meshoptimizer::meshoptimizer)
# The library does the heavy work, and the tests compile much faster without the full optimiser.
target_compile_options(lightproof_tests PRIVATE -Og)
add_test(NAME lightproof_tests COMMAND lightproof_tests WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
