file(RELATIVE_PATH data_from_programs ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_DATADIR}/texelnet)
if(CMAKE_HOST_WIN32)
  # There, making a link takes a privilege.
  file(COPY ${PROJECT_SOURCE_DIR}/data DESTINATION ${PROJECT_BINARY_DIR})
else()
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/data ${PROJECT_BINARY_DIR}/data SYMBOLIC)
endif()

add_library(texelnet_sample STATIC bundled.cpp painter.cpp sample.cpp)
target_compile_definitions(texelnet_sample PRIVATE TEXELNET_INSTALLED_DATA="${data_from_programs}")
target_link_libraries(texelnet_sample PUBLIC texelnet_networks texelnet_picture texelnet_system CLI11::CLI11)

add_executable(stylenet stylenet.cpp)
add_executable(resnet resnet.cpp)
target_link_libraries(stylenet PRIVATE texelnet_sample)
target_link_libraries(resnet PRIVATE texelnet_models texelnet_sample)
if(TEXELNET_INSTALL)
  install(TARGETS resnet stylenet)
endif()

if(MSVC)
  # Windows' own SDK lacks this header.
  find_path(GLCOREARB_INCLUDE_DIR GL/glcorearb.h)
endif()
if(USE_GLFW AND USE_MULTITHREADING AND TARGET glfw AND (GLCOREARB_INCLUDE_DIR OR NOT MSVC))
  add_executable(viewer modes.cpp video.cpp viewer.cpp window.cpp)
  target_link_libraries(viewer PRIVATE texelnet_live texelnet_sample glfw Threads::Threads)
  target_compile_definitions(viewer PRIVATE GLFW_INCLUDE_GLCOREARB GL_GLEXT_PROTOTYPES)
  target_include_directories(viewer PRIVATE ${GLCOREARB_INCLUDE_DIR})
  add_dependencies(viewer sample_models)
endif()

# CLI11 takes long to optimise, and runs once.
if(NOT MSVC)
  set_source_files_properties(resnet.cpp sample.cpp stylenet.cpp viewer.cpp PROPERTIES COMPILE_OPTIONS -O0)
endif()
