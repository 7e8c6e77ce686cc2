cmake_minimum_required(VERSION 3.21)
project(minimal_backend LANGUAGES C)

find_package(texelnet REQUIRED)

# A plugin needs texelnet's header, but does not link the library.
add_library(texelnet_minimal MODULE minimal.c)
target_include_directories(texelnet_minimal PRIVATE
                           $<TARGET_PROPERTY:texelnet::texelnet,INTERFACE_INCLUDE_DIRECTORIES>)
set_target_properties(texelnet_minimal PROPERTIES C_STANDARD 99 C_VISIBILITY_PRESET hidden)

# The folder that texelnet looks in by itself.
include(GNUInstallDirs)
install(TARGETS texelnet_minimal LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR}/texelnet)
