if(NOT ANDROID)
  # On a desktop, build the target texelnet_jni to get the library. It needs only the JDK's headers.
  if(CMAKE_CROSSCOMPILING)
    return()
  endif()
  find_package(JNI QUIET)
  if(NOT JAVA_INCLUDE_PATH OR NOT JAVA_INCLUDE_PATH2)
    return()
  endif()
  include_directories(SYSTEM ${JAVA_INCLUDE_PATH} ${JAVA_INCLUDE_PATH2})
  set(only_on_request EXCLUDE_FROM_ALL)
endif()

add_library(texelnet_jni SHARED ${only_on_request} src/main/cpp/java.cpp src/main/cpp/methods.cpp)
target_link_libraries(texelnet_jni PRIVATE texelnet::texelnet)
texelnet_group_by_folder(texelnet_jni)

if(BUILD_TESTS AND TARGET EGL::EGL)
  add_library(texelnet_jni_test_host MODULE EXCLUDE_FROM_ALL tests/host.cpp
              ${PROJECT_SOURCE_DIR}/templates/custom_layer/edge_strength.cpp)
  target_include_directories(texelnet_jni_test_host PRIVATE ${PROJECT_SOURCE_DIR}/templates)
  target_compile_options(texelnet_jni_test_host PRIVATE -O0)
  target_link_libraries(texelnet_jni_test_host PRIVATE texelnet::texelnet EGL::EGL GLESv2)
endif()
