# Builds the desktop samples in an earlier release's tree, RELEASE_TREE, against an installed texelnet. That release's
# own top-level project would build its own library.
cmake_minimum_required(VERSION 3.21)
project(release_samples LANGUAGES C CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(BUILD_SAMPLES ON)
set(USE_GLFW ON)
set(USE_MULTITHREADING ON)

find_package(texelnet REQUIRED)
include(GNUInstallDirs)
include(${RELEASE_TREE}/buildutils/cmake/Dependencies.cmake)
include(${RELEASE_TREE}/buildutils/cmake/Folders.cmake OPTIONAL)
add_custom_target(sample_models)  # The viewer is run without them.

# The samples look for the bundled files under the project's root.
set(PROJECT_SOURCE_DIR ${RELEASE_TREE})
foreach(folder tools/picture tools/system tools/models samples/networks samples/live samples/desktop)
  if(EXISTS ${RELEASE_TREE}/${folder})
    add_subdirectory(${RELEASE_TREE}/${folder} ${folder})
  endif()
endforeach()
