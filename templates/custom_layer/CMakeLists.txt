cmake_minimum_required(VERSION 3.21)
project(custom_layer LANGUAGES CXX)

find_package(texelnet REQUIRED)

add_executable(custom_layer edge_strength.cpp main.cpp)
target_link_libraries(custom_layer PRIVATE texelnet::texelnet)
