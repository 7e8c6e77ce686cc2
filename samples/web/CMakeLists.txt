# Gathers the page, the module and the styles in site/, which any static host can serve.
if(NOT TARGET texelnet_js)
  return()
endif()

set(site ${PROJECT_BINARY_DIR}/site)
set(data ${PROJECT_SOURCE_DIR}/data)
file(GLOB page CONFIGURE_DEPENDS *.html *.css *.js)
add_custom_target(texelnet_web_sample ALL
  COMMAND ${CMAKE_COMMAND} -E copy_directory $<TARGET_FILE_DIR:texelnet_js> ${site}/texelnet
  COMMAND ${CMAKE_COMMAND} -E copy_if_different ${page} ${data}/styles/stylenet3.onnx ${data}/styles/stylenet9.onnx
          ${data}/photos/palace.jpg ${site}
  COMMENT "Gathering the web sample"
  VERBATIM)
add_dependencies(texelnet_web_sample texelnet_js)
