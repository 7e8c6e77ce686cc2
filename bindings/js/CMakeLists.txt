if(NOT EMSCRIPTEN)
  return()
endif()

# texelnet_add_web_module(target FOLDER folder [SOURCES source...])
# Makes the npm package in `folder`. Sources may define make_web_network(): see native/texelnet_web.hpp.
function(texelnet_add_web_module target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" FOLDER SOURCES)
  set(here ${CMAKE_CURRENT_FUNCTION_LIST_DIR})
  cmake_path(ABSOLUTE_PATH arg_FOLDER BASE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  file(MAKE_DIRECTORY ${arg_FOLDER})

  # Only the C functions that the JavaScript names are exported, so that the linker can drop the rest.
  set(exports _malloc _free)
  file(GLOB_RECURSE scripts CONFIGURE_DEPENDS ${here}/src/*.js)
  foreach(script IN LISTS scripts)
    file(READ ${script} text)
    string(REGEX MATCHALL "\"texelnet_[a-z0-9_]+" names "${text}")
    list(TRANSFORM names REPLACE "\"" "_")
    list(APPEND exports ${names})

    # The annotations are for tsc. Users get types.d.ts, and need not download them, or comments and indentation.
    string(REGEX REPLACE "\n *// [^\n]*" "" text "${text}")
    string(REGEX REPLACE "/\\*\\*([^*]+|\\*[^/])*\\*/\n? *" "" text "${text}")
    string(REGEX REPLACE "\n[ \n]+" "\n" text "${text}")
    cmake_path(RELATIVE_PATH script BASE_DIRECTORY ${here}/src OUTPUT_VARIABLE name)
    file(GENERATE OUTPUT ${arg_FOLDER}/${name} CONTENT "${text}")
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${script})
  endforeach()
  list(REMOVE_DUPLICATES exports)
  list(JOIN exports "," exports)

  # A file that configure_file() has copied makes CMake run again when it changes.
  foreach(file IN ITEMS ${here}/src/types.d.ts ${here}/README.md ${here}/../../LICENSE)
    configure_file(${file} ${arg_FOLDER}/ COPYONLY)
  endforeach()
  configure_file(${here}/src/onnxruntime/types.d.ts ${arg_FOLDER}/onnxruntime/types.d.ts COPYONLY)
  get_target_property(version texelnet VERSION)
  configure_file(${here}/package.json.in ${arg_FOLDER}/package.json @ONLY)

  add_executable(${target} ${here}/native/module.cpp ${here}/native/no_files.cpp ${arg_SOURCES})
  target_include_directories(${target} PRIVATE ${here}/native)
  target_link_libraries(${target} PRIVATE texelnet::texelnet)
  set_target_properties(${target} PROPERTIES OUTPUT_NAME texelnet RUNTIME_OUTPUT_DIRECTORY ${arg_FOLDER} UNITY_BUILD OFF)
  target_link_options(${target} PRIVATE --no-entry -sMODULARIZE -sEXPORT_ES6 -sENVIRONMENT=web,worker -sFILESYSTEM=0
                      -sMIN_WEBGL_VERSION=2 -sDYNAMIC_EXECUTION=0 $<$<CONFIG:Release>:-Oz> -sMALLOC=emmalloc
                      -sGL_SUPPORT_AUTOMATIC_ENABLE_EXTENSIONS=0 -sGL_WORKAROUND_SAFARI_GETCONTEXT_BUG=0 -sTEXTDECODER=2
                      -sINCOMING_MODULE_JS_API=wasmBinary,locateFile
                      -sEXPORTED_FUNCTIONS=${exports} -sEXPORTED_RUNTIME_METHODS=GL,UTF8ToString,HEAPU8,HEAP32)
  # Further rounds of Binaryen's passes still find a few kilobytes.
  target_link_options(${target} PRIVATE $<$<CONFIG:Release>:-sBINARYEN_EXTRA_PASSES=-Oz,--converge>)
endfunction()

if(PROJECT_IS_TOP_LEVEL)
  texelnet_add_web_module(texelnet_js FOLDER ${PROJECT_BINARY_DIR}/package/js)
endif()
if(BUILD_TESTS)
  add_subdirectory(test)
endif()
