# Each dependency is the system's where that is installed, and otherwise a pinned download.
include(FetchContent)

# Defines `target` for a header-only library.
#   HEADER    a header that shows where the library is installed
#   ENTRIES   its files and folders in that place
#   GIT       the repository and revision to download if it is not installed
#   FOLDER    where the headers are in that repository
function(texelnet_header_library target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "HEADER;FOLDER" "ENTRIES;GIT")
  if(TARGET ${target})
    return()
  endif()
  string(REGEX REPLACE "::.*" "" name ${target})
  string(TOLOWER ${name} name)

  # Headers serve any processor, so a cross build may use the host's.
  find_path(${name}_INCLUDE_DIR ${arg_HEADER} PATHS /usr/local/include /usr/include /opt/homebrew/include
            PATH_SUFFIXES ${name} NO_CMAKE_FIND_ROOT_PATH)
  if(NOT ${name}_INCLUDE_DIR)
    list(POP_FRONT arg_GIT repository revision)
    message(STATUS "${name} is not installed: downloading ${revision}")
    FetchContent_Declare(${name} GIT_REPOSITORY ${repository} GIT_TAG ${revision} SOURCE_SUBDIR headers-only)
    FetchContent_MakeAvailable(${name})
    set(headers ${${name}_SOURCE_DIR}/${arg_FOLDER})
  elseif(CMAKE_CROSSCOMPILING)
    # The host's C library lies beside them, and must stay off the include path.
    set(headers ${PROJECT_BINARY_DIR}/host_headers/${name})
    file(MAKE_DIRECTORY ${headers})
    foreach(entry IN LISTS arg_ENTRIES)
      file(CREATE_LINK ${${name}_INCLUDE_DIR}/${entry} ${headers}/${entry} SYMBOLIC)
    endforeach()
  else()
    set(headers ${${name}_INCLUDE_DIR})
  endif()
  add_library(${target} INTERFACE IMPORTED)
  target_include_directories(${target} INTERFACE ${headers})
endfunction()

# Downloads a library and builds it as a part of this project, with the settings that follow turned off.
function(texelnet_build_library name repository revision)
  message(STATUS "${name} is not installed: downloading ${revision}")
  set(CMAKE_POLICY_DEFAULT_CMP0077 NEW)
  # A DLL shares GLFW with its host only if that is a DLL too.
  if(NOT WIN32)
    set(BUILD_SHARED_LIBS OFF)
  endif()
  set(CMAKE_UNITY_BUILD OFF)
  foreach(setting IN LISTS ARGN)
    set(${setting} OFF)
  endforeach()
  FetchContent_Declare(${name} GIT_REPOSITORY ${repository} GIT_TAG ${revision} GIT_SHALLOW ON)
  FetchContent_MakeAvailable(${name})
endfunction()

find_package(Python3 REQUIRED COMPONENTS Interpreter)

texelnet_header_library(nlohmann_json::nlohmann_json HEADER nlohmann/json.hpp ENTRIES nlohmann
                        GIT https://github.com/nlohmann/json v3.11.3 FOLDER include)
texelnet_header_library(protozero::protozero HEADER protozero/pbf_reader.hpp ENTRIES protozero
                        GIT https://github.com/mapbox/protozero v1.7.1 FOLDER include)
texelnet_header_library(flatbuffers::flatbuffers HEADER flatbuffers/verifier.h ENTRIES flatbuffers
                        GIT https://github.com/google/flatbuffers v2.0.8 FOLDER include)
texelnet_header_library(glm::glm HEADER glm/glm.hpp ENTRIES glm GIT https://github.com/g-truc/glm 1.0.1)
include(${CMAKE_CURRENT_LIST_DIR}/Minizip.cmake)

if(USE_MULTITHREADING)
  find_package(Threads REQUIRED)
endif()
if(USE_EGL AND NOT ANDROID)
  include(${CMAKE_CURRENT_LIST_DIR}/Egl.cmake)
  if(NOT TARGET EGL::EGL AND NOT APPLE)
    message(WARNING "EGL was not found, so a context will need a display. On Debian, install libegl-dev.")
  endif()
endif()
if(USE_GLFW AND NOT TARGET glfw)
  find_package(glfw3 3.3 QUIET)
  # Without EGL, as on macOS and Windows, GLFW is the only way to make a context.
  if(NOT TARGET glfw AND NOT TARGET EGL::EGL AND (WIN32 OR NOT CMAKE_CROSSCOMPILING))
    texelnet_build_library(glfw https://github.com/glfw/glfw 3.3.10
                           GLFW_BUILD_DOCS GLFW_BUILD_EXAMPLES GLFW_BUILD_TESTS)
  endif()
endif()

# The browser's sample and tests need none of what follows.
if(EMSCRIPTEN)
  return()
endif()

if(BUILD_SAMPLES OR BUILD_TESTS)
  texelnet_header_library(stb::stb HEADER stb_image.h ENTRIES stb_easy_font.h stb_image.h stb_image_write.h
                          GIT https://github.com/nothings/stb 8b5f1f37b5b75829fc72d38e7b5d4bcbf8a26d55)
  include(${CMAKE_CURRENT_LIST_DIR}/Webp.cmake)
endif()
if(BUILD_SAMPLES)
  texelnet_header_library(CLI11::CLI11 HEADER CLI/CLI.hpp ENTRIES CLI
                          GIT https://github.com/CLIUtils/CLI11 v2.1.2 FOLDER include)
endif()
if(BUILD_TESTS)
  find_package(GTest QUIET)
  if(NOT TARGET GTest::gtest_main)
    texelnet_build_library(googletest https://github.com/google/googletest v1.14.0 BUILD_GMOCK INSTALL_GTEST)
  endif()
endif()
