# The library's objects are linked in already, so these are compiled here and not taken from texelnet_conformance.
target_sources(${target} PRIVATE ${PROJECT_SOURCE_DIR}/tools/conformance/layer_cases.cpp)
if(TARGET texelnet_xnnpack)
  add_dependencies(${target} texelnet_xnnpack)
  target_compile_definitions(${target} PRIVATE TEXELNET_XNNPACK="$<TARGET_FILE:texelnet_xnnpack>")
endif()
