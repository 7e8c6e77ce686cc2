# What the programs take from the operating system.
if(WIN32)
  file(GLOB sources CONFIGURE_DEPENDS windows/*.cpp)
else()
  file(GLOB sources CONFIGURE_DEPENDS posix/*.cpp)
endif()
add_library(texelnet_system STATIC ${sources})
target_include_directories(texelnet_system PUBLIC ..)

if(WIN32)
  set(manifest ${CMAKE_CURRENT_SOURCE_DIR}/program.$<IF:$<BOOL:${MSVC}>,manifest,rc>)
  target_sources(texelnet_system INTERFACE $<$<STREQUAL:$<TARGET_PROPERTY:TYPE>,EXECUTABLE>:${manifest}>)
  # As much stack as Linux gives.
  target_link_options(texelnet_system INTERFACE $<IF:$<BOOL:${MSVC}>,/STACK:8388608,-Wl$<COMMA>--stack=8388608>)
endif()
