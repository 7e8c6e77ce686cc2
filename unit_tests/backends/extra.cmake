if(TARGET texelnet_xnnpack)
  add_dependencies(${target} texelnet_xnnpack)
  target_compile_definitions(${target} PRIVATE TEXELNET_XNNPACK="$<TARGET_FILE:texelnet_xnnpack>")
endif()
