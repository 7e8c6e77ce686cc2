# Gathers the pages, the modules and the models in site/, which any static host can serve.
if(NOT TARGET texelnet_js)
  return()
endif()

set(site ${PROJECT_BINARY_DIR}/site)
set(data ${PROJECT_SOURCE_DIR}/data)

foreach(folder samples/networks tools/conformance tools/models tools/survey)
  add_subdirectory(${PROJECT_SOURCE_DIR}/${folder} ${PROJECT_BINARY_DIR}/${folder})
endforeach()

# The survey and the reader of detectors are modules of their own, which are fetched only where they are used.
function(texelnet_add_page_module name folder library)
  add_executable(texelnet_web_${name} ${name}_module.cpp)
  target_link_libraries(texelnet_web_${name} PRIVATE ${library})
  set_target_properties(texelnet_web_${name} PROPERTIES OUTPUT_NAME ${name}_module RUNTIME_OUTPUT_DIRECTORY ${folder})
  # Optimising further at link time would take a minute.
  target_link_options(texelnet_web_${name} PRIVATE --no-entry -sMODULARIZE -sEXPORT_ES6 -sENVIRONMENT=web,worker
                      -sFILESYSTEM=0 -sDYNAMIC_EXECUTION=0 $<$<NOT:$<CONFIG:Debug>>:-O1> ${ARGN})
endfunction()
texelnet_add_page_module(survey ${site} texelnet_survey -sMIN_WEBGL_VERSION=2 -sEXPORTED_RUNTIME_METHODS=GL,ccall)
texelnet_add_page_module(detector ${site}/modes "texelnet_models;nlohmann_json::nlohmann_json"
                         -sEXPORTED_FUNCTIONS=_malloc,_free -sEXPORTED_RUNTIME_METHODS=UTF8ToString,HEAPU8)

file(GLOB page CONFIGURE_DEPENDS *.html *.css *.js)
add_custom_target(texelnet_web_sample ALL
  COMMAND ${CMAKE_COMMAND} -E copy_directory $<TARGET_FILE_DIR:texelnet_js> ${site}/texelnet
  COMMAND ${CMAKE_COMMAND} -E copy_directory ${CMAKE_CURRENT_SOURCE_DIR}/modes ${site}/modes
  COMMAND ${CMAKE_COMMAND} -E copy_directory ${sample_models_folder} ${site}/models
  COMMAND ${CMAKE_COMMAND} -E copy_if_different ${page} ${data}/styles/stylenet3.onnx ${data}/styles/stylenet9.onnx
          ${data}/photos/palace.jpg ${site}
  COMMENT "Gathering the web sample"
  VERBATIM)
add_dependencies(texelnet_web_sample texelnet_js texelnet_web_detector texelnet_web_survey sample_models)
