set(generated ${CMAKE_CURRENT_BINARY_DIR}/generated)

# Has a script in buildutils/ write a header from the files of a folder.
function(texelnet_generate header script folder)
  file(GLOB inputs CONFIGURE_DEPENDS ${folder}/*)
  set(script ${PROJECT_SOURCE_DIR}/buildutils/${script})
  add_custom_command(OUTPUT ${generated}/${header} COMMAND Python3::Interpreter ${script} ${folder} ${generated}/${header}
                     DEPENDS ${script} ${inputs} VERBATIM)
endfunction()
texelnet_generate(shaders.hpp embed_shaders.py ${PROJECT_SOURCE_DIR}/shaders)
texelnet_generate(layer_families.hpp list_layers.py ${CMAKE_CURRENT_SOURCE_DIR}/layers)
add_custom_target(texelnet_generated DEPENDS ${generated}/shaders.hpp ${generated}/layer_families.hpp)

# The tests link these objects directly, to reach what the library hides.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp ${PROJECT_SOURCE_DIR}/bindings/c/*.cpp)
if(WIN32)
  list(FILTER sources EXCLUDE REGEX "/core/system/posix/")
else()
  list(FILTER sources EXCLUDE REGEX "/core/system/windows/")
endif()
if(EMSCRIPTEN)
  list(FILTER sources EXCLUDE REGEX "/core/system/posix/libraries.cpp$")
  # The JavaScript module replaces this one.
  set_source_files_properties(core/system/posix/files.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
endif()
add_library(texelnet_objects OBJECT ${sources})
add_dependencies(texelnet_objects texelnet_generated)
target_include_directories(texelnet_objects PUBLIC include . ${generated})
target_link_libraries(texelnet_objects PRIVATE glm::glm nlohmann_json::nlohmann_json protozero::protozero
                                               flatbuffers::flatbuffers)
target_compile_definitions(texelnet_objects PRIVATE JSON_NO_IO TEXELNET_VERSION="${PROJECT_VERSION}")
texelnet_group_by_folder(texelnet_objects)
texelnet_add_minizip(texelnet_objects)

# These call the importers. In objects of their own, they keep those out of a static app that does not use them.
set_source_files_properties(formats/model.cpp formats/model_loader.cpp formats/tensor_file.cpp
                            PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

# The engine asks no object for its type, and the names of all its closures would be a large part of the library.
if(CMAKE_BUILD_TYPE MATCHES "Release|MinSizeRel" AND NOT MSVC)
  target_compile_options(texelnet_objects PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-fno-rtti>)
  set_source_files_properties(core/error.cpp PROPERTIES COMPILE_OPTIONS -frtti)
endif()

# These loop over every weight or pixel.
if(CMAKE_BUILD_TYPE STREQUAL "Release" AND NOT MSVC)
  set(hot_sources core/half.cpp ir/layout.cpp ir/texels.cpp layers/conv_weights.cpp
                  player/channel_order.cpp)
  # A page seldom runs the loops of these, and always downloads them.
  if(NOT EMSCRIPTEN)
    list(APPEND hot_sources core/fitting.cpp core/tensor.cpp layers/conv.cpp layers/convolution.cpp)
  endif()
  set_source_files_properties(${hot_sources} PROPERTIES COMPILE_OPTIONS $<IF:$<BOOL:${EMSCRIPTEN}>,-Os,-O3>)
endif()

if(USE_MULTITHREADING)
  target_link_libraries(texelnet_objects PUBLIC Threads::Threads)
  target_compile_definitions(texelnet_objects PUBLIC TEXELNET_THREADS)
endif()
if(USE_EGL AND ANDROID)
  # The NDK's linker finds it by name.
  target_link_libraries(texelnet_objects PUBLIC EGL)
  target_compile_definitions(texelnet_objects PUBLIC TEXELNET_EGL)
elseif(USE_EGL AND TARGET EGL::EGL)
  target_link_libraries(texelnet_objects PUBLIC EGL::EGL)
  target_compile_definitions(texelnet_objects PUBLIC TEXELNET_EGL)
endif()
if(USE_GLFW AND TARGET glfw)
  target_link_libraries(texelnet_objects PUBLIC glfw)
  target_compile_definitions(texelnet_objects PUBLIC TEXELNET_GLFW)
endif()
if(NOT EMSCRIPTEN)
  target_link_libraries(texelnet_objects PUBLIC ${CMAKE_DL_LIBS})
endif()
if(ANDROID)
  target_link_libraries(texelnet_objects PUBLIC log)
endif()
if(WIN32)
  target_link_libraries(texelnet_objects PUBLIC opengl32)
  # The macros of windows.h must not reach the folder's other files.
  file(GLOB windows_sources core/system/windows/*.cpp)
  set_source_files_properties(${windows_sources} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
endif()

add_library(texelnet)
add_library(texelnet::texelnet ALIAS texelnet)
target_link_libraries(texelnet PRIVATE $<BUILD_INTERFACE:texelnet_objects>)
target_include_directories(texelnet PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
target_compile_features(texelnet PUBLIC cxx_std_20)
# SOVERSION changes only if programs must be linked again.
set_target_properties(texelnet PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 2)
if(BUILD_SHARED_LIBS AND CMAKE_EXECUTABLE_FORMAT STREQUAL "ELF")
  target_link_options(texelnet PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/api/exports.map)
  # zlib's archive can join a shared library only if its names stay inside.
  target_link_options(texelnet PRIVATE LINKER:--exclude-libs,libminizip.a:libz.a)
  texelnet_pack_relocations(texelnet)
  set_target_properties(texelnet PROPERTIES LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/api/exports.map)
endif()
if(BUILD_SHARED_LIBS AND WIN32)
  target_compile_definitions(texelnet_objects PRIVATE TEXELNET_BUILDING_DLL)
  # Without a prefix, MSVC would give it and texelnet.exe one file for their debug information.
  set_target_properties(texelnet PROPERTIES PREFIX lib)
endif()

# Optimising it as a whole makes the shared library smaller. The objects keep their machine code too, for the tests.
if(BUILD_SHARED_LIBS AND CMAKE_BUILD_TYPE STREQUAL "Release" AND CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND NOT WIN32)
  target_compile_options(texelnet_objects PRIVATE -flto=auto -ffat-lto-objects)
  target_link_options(texelnet_objects INTERFACE $<IF:$<STREQUAL:$<TARGET_PROPERTY:NAME>,texelnet>,-flto=auto,-fno-lto>)
endif()
