# How an engine's own test links the library.
cmake_minimum_required(VERSION 3.25)
project(engine_test LANGUAGES CXX)
find_package(lightproof 0.2 REQUIRED)
add_executable(engine_test engine_test.cpp)
target_link_libraries(engine_test PRIVATE lightproof::lightproof)
