# Makes a file's bytes part of a target, as `std::string_view lightproof::internal::embedded::NAME()`.
if(CMAKE_SCRIPT_MODE_FILE)
  file(READ ${input} hex HEX)
  string(REGEX REPLACE ".." "\\\\x\\0" bytes "${hex}")
  file(WRITE ${output}
       "#include <string_view>\nnamespace lightproof::internal::embedded {\nstd::string_view ${name}() {\n"
       "  alignas(16) static const char bytes[] = \"${bytes}\";\n  return {bytes, sizeof(bytes) - 1};\n}\n}\n")
  return()
endif()

function(lightproof_embed target name input)
  set(output ${PROJECT_BINARY_DIR}/embedded/${name}.cpp)
  add_custom_command(
    OUTPUT ${output}
    COMMAND ${CMAKE_COMMAND} -Dname=${name} -Dinput=${input} -Doutput=${output} -P ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
    DEPENDS ${input} ${CMAKE_CURRENT_FUNCTION_LIST_FILE})
  target_sources(${target} PRIVATE ${output})
endfunction()
