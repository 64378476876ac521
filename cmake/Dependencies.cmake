# Finds every library, and names all that are missing in one message.
set(missing "")
macro(need package version)
  find_package(${package} ${version} CONFIG QUIET)
  if(NOT ${package}_FOUND)
    string(APPEND missing "    ${package} ${version} or later\n")
  endif()
endmacro()

need(embree 4.4)
need(OpenImageIO 3.0)
need(assimp 6.0)
need(TBB 2021)
need(CLI11 2.3)
need(nlohmann_json 3.12)
need(fmt 10)
need(xsimd 14)
need(Boost 1.85)
need(meshoptimizer 1.0)
need(draco 1.5)
need(libdeflate 1.15)
if(LIGHTPROOF_TESTS)
  need(GTest 1.12)
endif()

# Those that a program which links the library needs too.
set(LIGHTPROOF_LINKED_PACKAGES embree OpenImageIO assimp TBB fmt meshoptimizer draco libdeflate)

if(missing)
  message(FATAL_ERROR "Lightproof needs these libraries, and CMake cannot find them:\n${missing}"
                      "Install them, or install micromamba, mamba or conda and run scripts/build again: "
                      "it then fetches everything in environment.yml.")
endif()
