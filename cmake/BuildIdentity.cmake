# Defines version() and build_identity(), which src/platform/build.h declares.
if(CMAKE_SCRIPT_MODE_FILE)
  file(STRINGS ${recipe} lines)
  set(hashes "")
  foreach(line IN LISTS lines)
    if(EXISTS "${line}")
      file(SHA256 "${line}" line)
    endif()
    string(APPEND hashes "${line}")
  endforeach()
  string(SHA256 identity "${hashes}")
  file(WRITE ${output} "namespace lightproof {\nconst char* version() { return \"${version}\"; }\n"
                       "namespace internal {\nconst char* build_identity() { return \"${identity}\"; }\n}\n}\n")
  return()
endif()

function(lightproof_add_build_identity target)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/* include/* cmake/*)
  list(FILTER sources EXCLUDE REGEX "/src/cli/")
  set(tools "${CMAKE_CXX_COMPILER_VERSION} ${CMAKE_CUDA_COMPILER_VERSION} ${CMAKE_BUILD_TYPE} ${CMAKE_CXX_FLAGS_RELEASE}")
  foreach(package IN LISTS LIGHTPROOF_LINKED_PACKAGES)
    string(APPEND tools " ${package} ${${package}_VERSION}")
  endforeach()
  list(JOIN sources "\n" listed)
  set(recipe ${PROJECT_BINARY_DIR}/embedded/build_recipe.txt)
  set(output ${PROJECT_BINARY_DIR}/embedded/build_identity.cpp)
  file(CONFIGURE OUTPUT ${recipe} CONTENT "${tools}\n${listed}\n")
  add_custom_command(
    OUTPUT ${output}
    COMMAND ${CMAKE_COMMAND} -Drecipe=${recipe} -Doutput=${output} -Dversion=${PROJECT_VERSION} -P ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
    DEPENDS ${recipe} ${sources})
  target_sources(${target} PRIVATE ${output})
endfunction()
