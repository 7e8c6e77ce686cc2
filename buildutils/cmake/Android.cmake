# Settings for a build with the NDK's toolchain file.

# Newer phones have 16 KB pages, and NDKs before r28 align for 4 KB.
add_link_options(LINKER:-z,max-page-size=16384 LINKER:-z,common-page-size=16384)

# Gradle says where it wants the libraries.
if(DEFINED CACHE{CMAKE_LIBRARY_OUTPUT_DIRECTORY})
  set(CMAKE_LIBRARY_OUTPUT_DIRECTORY $CACHE{CMAKE_LIBRARY_OUTPUT_DIRECTORY})
endif()
