cmake_minimum_required(VERSION 3.21)
project(texelnet VERSION 0.1.0 DESCRIPTION "Neural networks on OpenGL ES 3.0 shaders" LANGUAGES C CXX)

if(EMSCRIPTEN)
  set(native OFF)
else()
  set(native ON)
endif()

option(USE_EGL "Make headless contexts with EGL, where it is found" ${native})
option(USE_GLFW "Make contexts with GLFW, where it is found" ${native})
option(USE_MULTITHREADING "Let engines run on worker threads" ${native})
option(BUILD_SAMPLES "Build the samples and the texelnet program" ${PROJECT_IS_TOP_LEVEL})
option(BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(BUILD_DOCS "Build the API reference with Doxygen" OFF)
option(BUILD_SHARED_LIBS "Build a shared library" ${native})
option(TEXELNET_WERROR "Treat warnings as errors" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Debug, Release, RelWithDebInfo or MinSizeRel" FORCE)
endif()

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

include(buildutils/cmake/Dependencies.cmake)

# GCC 12 wrongly sees overlapping copies in std::string (its bug 105329).
add_compile_options(-Wall -Wextra -Wpedantic -Wshadow $<$<CXX_COMPILER_ID:GNU>:-Wno-restrict>
                    $<$<BOOL:${TEXELNET_WERROR}>:-Werror>)

add_subdirectory(engine)
