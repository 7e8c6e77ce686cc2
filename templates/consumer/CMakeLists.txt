cmake_minimum_required(VERSION 3.21)
project(consumer LANGUAGES CXX)

set(TEXELNET_GIT_URL "" CACHE STRING "Build texelnet from this repository, rather than use the installed one")
set(TEXELNET_GIT_TAG main CACHE STRING "The revision to build")

if(TEXELNET_GIT_URL)
  include(FetchContent)
  FetchContent_Declare(texelnet GIT_REPOSITORY ${TEXELNET_GIT_URL} GIT_TAG ${TEXELNET_GIT_TAG})
  FetchContent_MakeAvailable(texelnet)
else()
  find_package(texelnet REQUIRED)
endif()

add_executable(consumer main.cpp)
target_link_libraries(consumer PRIVATE texelnet::texelnet)
