# A project of its own, since libFuzzer needs Clang and none of the renderer. scripts/fuzz builds it.
cmake_minimum_required(VERSION 3.25)
project(lightproof_fuzz LANGUAGES CXX)
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(root ${PROJECT_SOURCE_DIR}/../..)
include(${root}/cmake/Dependencies.cmake)

file(GLOB_RECURSE sources ${root}/src/core/*.cpp ${root}/src/scene/*.cpp ${root}/src/io/*.cpp)
list(APPEND sources ${root}/src/platform/file_system.cpp ${root}/src/realtime/console_files.cpp ${root}/src/realtime/cvars.cpp
     ${root}/src/realtime/settings.cpp ${root}/src/realtime/methods/megalights/settings.cpp)
add_executable(fuzzer fuzzer.cc ${sources})
set_target_properties(fuzzer PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
target_include_directories(fuzzer PRIVATE ${root}/src ${root}/include)
target_compile_definitions(fuzzer PRIVATE JSON_DIAGNOSTIC_POSITIONS=1 _GLIBCXX_ASSERTIONS)
set(checks -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all)
target_compile_options(fuzzer PRIVATE -O1 -gline-tables-only ${checks})
target_link_options(fuzzer PRIVATE ${checks})
target_link_libraries(fuzzer PRIVATE TBB::tbb fmt::fmt nlohmann_json::nlohmann_json Boost::headers OpenImageIO::OpenImageIO
                                     assimp::assimp meshoptimizer::meshoptimizer libdeflate::libdeflate_shared)
