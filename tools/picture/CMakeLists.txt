# Picture files for the samples and tools. The engine does not depend on this, nor this on the engine.
add_library(texelnet_picture STATIC
  bmp.cpp
  files.cpp
  inspect.cpp
  lettering.cpp
  load.cpp
  marks.cpp
  orientation.cpp
  picture.cpp
  resize.cpp
  save.cpp
  stb.cpp
  webp.cpp)
target_compile_features(texelnet_picture PUBLIC cxx_std_20)
target_include_directories(texelnet_picture PUBLIC "${CMAKE_CURRENT_SOURCE_DIR}/..")
target_link_libraries(texelnet_picture PRIVATE stb::stb texelnet_system)
target_compile_options(texelnet_picture PRIVATE $<$<CONFIG:Release>:-O2>)
if(TARGET webp::decoder)
  target_link_libraries(texelnet_picture PRIVATE webp::decoder)
  target_compile_definitions(texelnet_picture PRIVATE TEXELNET_HAS_WEBP)
endif()

# stb's warnings are not ours to fix.
set_source_files_properties(stb.cpp PROPERTIES COMPILE_OPTIONS -w SKIP_UNITY_BUILD_INCLUSION ON)
