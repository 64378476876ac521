cmake_minimum_required(VERSION 3.25)
project(lightproof VERSION 0.2.0 LANGUAGES CXX)

option(LIGHTPROOF_CUDA "Build the CUDA kernels if nvcc is found" ON)
option(LIGHTPROOF_AVX "Also build the CPU's kernels for AVX2 and AVX-512" ON)
option(LIGHTPROOF_NATIVE "Build only the kernels that this machine runs" OFF)
option(LIGHTPROOF_ONE_SET "Build the CPU's kernels only for this machine, but CUDA's even if it has no GPU" OFF)
option(LIGHTPROOF_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(LIGHTPROOF_UNIFIED "Compile each folder as one file" ON)
option(LIGHTPROOF_SANITIZE "Build with ASan and UBSan" OFF)
option(LIGHTPROOF_WERROR "Treat compiler warnings as errors" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_CXX_FLAGS_DEVELOP "-O1")

if(LIGHTPROOF_SANITIZE)
  set(CMAKE_CXX_FLAGS_RELEASE "-O1 -g1 -D_GLIBCXX_ASSERTIONS -fsanitize=address,undefined -fno-sanitize-recover=all")
endif()

find_program(LIGHTPROOF_CCACHE ccache)
if(LIGHTPROOF_CCACHE AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
  set(CMAKE_CXX_COMPILER_LAUNCHER ${LIGHTPROOF_CCACHE})
  set(CMAKE_CUDA_COMPILER_LAUNCHER ${LIGHTPROOF_CCACHE})
endif()

include(cmake/BuildIdentity.cmake)
include(cmake/Dependencies.cmake)
include(cmake/Kernels.cmake)
include(cmake/Embed.cmake)
include(cmake/Unified.cmake)

# What every target here compiles with.
add_library(lightproof_warnings INTERFACE)
target_compile_options(
  lightproof_warnings
  INTERFACE "$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wno-missing-field-initializers;-Wno-psabi;-fno-math-errno>"
            "$<$<AND:$<COMPILE_LANGUAGE:CXX>,$<BOOL:${LIGHTPROOF_WERROR}>>:-Werror>"
            "$<$<AND:$<COMPILE_LANGUAGE:CUDA>,$<BOOL:${LIGHTPROOF_WERROR}>>:-Werror=all-warnings>")

# What the headers in src/ need. Only the library and its tests may include those.
add_library(lightproof_internals INTERFACE)
target_include_directories(lightproof_internals INTERFACE src include)
target_compile_definitions(lightproof_internals INTERFACE JSON_DIAGNOSTIC_POSITIONS=1)
target_link_libraries(lightproof_internals INTERFACE lightproof_warnings embree TBB::tbb fmt::fmt nlohmann_json::nlohmann_json
                                                     Boost::headers)

file(GLOB_RECURSE library_sources CONFIGURE_DEPENDS src/*.cpp)
set(kernel_sources ${library_sources})
list(FILTER kernel_sources INCLUDE REGEX "/kernels\\.cpp$")
list(FILTER library_sources EXCLUDE REGEX "/src/(cli|tables)/|/(kernels|huge_pages)\\.cpp$")
lightproof_unify(library_sources)
add_library(lightproof_archive STATIC ${library_sources})
set_target_properties(lightproof_archive PROPERTIES OUTPUT_NAME lightproof)
target_link_libraries(lightproof_archive PRIVATE $<BUILD_INTERFACE:lightproof_internals> embree TBB::tbb fmt::fmt
                      OpenImageIO::OpenImageIO assimp::assimp meshoptimizer::meshoptimizer draco::draco
                      libdeflate::libdeflate_shared)
lightproof_add_kernels(lightproof_archive ${kernel_sources})
lightproof_add_build_identity(lightproof_archive)

# What a program links. Nothing refers to a method that registers itself, so the linker must be told to keep it.
add_library(lightproof_library INTERFACE)
add_library(lightproof::lightproof ALIAS lightproof_library)
target_include_directories(lightproof_library INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:include>)
target_compile_features(lightproof_library INTERFACE cxx_std_20)
target_link_libraries(lightproof_library INTERFACE "$<BUILD_INTERFACE:$<LINK_LIBRARY:WHOLE_ARCHIVE,lightproof_archive>>"
                                                   "$<INSTALL_INTERFACE:$<LINK_LIBRARY:WHOLE_ARCHIVE,lightproof::archive>>")

# The real-time methods' look-up tables are computed during the build.
file(GLOB table_sources CONFIGURE_DEPENDS src/tables/*.cpp)
lightproof_unify(table_sources)
add_executable(make_tables ${table_sources} src/core/assert.cpp)
target_link_libraries(make_tables PRIVATE lightproof_internals)
foreach(table ltc blue_noise)
  add_custom_command(OUTPUT ${table}.bin COMMAND make_tables ${table} ${table}.bin DEPENDS make_tables)
  lightproof_embed(lightproof_archive ${table} ${PROJECT_BINARY_DIR}/${table}.bin)
endforeach()
file(GLOB page_parts CONFIGURE_DEPENDS src/report/page/*)
foreach(part IN LISTS page_parts)
  get_filename_component(name ${part} NAME)
  string(MAKE_C_IDENTIFIER ${name} name)
  lightproof_embed(lightproof_archive ${name} ${part})
endforeach()

file(GLOB cli_sources CONFIGURE_DEPENDS src/cli/*.cpp)
lightproof_unify(cli_sources)
add_executable(lightproof ${cli_sources} src/platform/huge_pages.cpp)
target_link_libraries(lightproof PRIVATE lightproof_library lightproof_warnings CLI11::CLI11 fmt::fmt)
# The command only parses and prints, and builds in half the time without the full optimiser.
target_compile_options(lightproof PRIVATE -Og)

include(cmake/Install.cmake)

if(LIGHTPROOF_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
