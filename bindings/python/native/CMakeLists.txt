# The compiled part of the Python package. `cmake --install . --component python` lays the whole package out, and
# pyproject.toml has pip do that.
if(NOT BUILD_SHARED_LIBS OR NOT BUILD_SAMPLES)
  message(FATAL_ERROR "The Python package holds the shared library and the texelnet program: "
                      "it needs BUILD_SHARED_LIBS and BUILD_SAMPLES.")
endif()
# pip hides warnings, and the package would be of little use.
if(CMAKE_SYSTEM_NAME STREQUAL "Linux" AND NOT TARGET EGL::EGL)
  message(FATAL_ERROR "The Python package needs EGL's headers. On Debian, install libegl-dev.")
endif()

find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_ROOT
                OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED)

nanobind_add_module(texelnet_python NB_SUPPRESS_WARNINGS arrays.cpp engines.cpp frames.cpp gil.cpp
                    module.cpp networks.cpp)
# nanobind's own sources need not meet our warnings.
get_target_property(nanobind_library texelnet_python LINK_LIBRARIES)
list(FILTER nanobind_library INCLUDE REGEX "^nanobind")
target_compile_options(${nanobind_library} PRIVATE -w)
set_target_properties(${nanobind_library} PROPERTIES EXCLUDE_FROM_ALL ON UNITY_BUILD OFF)

target_link_libraries(texelnet_python PRIVATE texelnet::texelnet)
target_compile_definitions(texelnet_python PRIVATE TEXELNET_VERSION="${PROJECT_VERSION}")
add_dependencies(texelnet_python texelnet_program)
texelnet_group_by_folder(texelnet_python)
set_target_properties(texelnet_python PROPERTIES OUTPUT_NAME _native EXCLUDE_FROM_ALL ON
                      INSTALL_RPATH $<IF:$<PLATFORM_ID:Darwin>,@loader_path,$ORIGIN>/${CMAKE_INSTALL_LIBDIR})

# A wheel cannot hold links, so it would have the library three times.
if(SKBUILD)
  set_property(TARGET texelnet PROPERTY VERSION)
  set_property(TARGET texelnet PROPERTY SOVERSION)
endif()

set(only_for_python COMPONENT python EXCLUDE_FROM_ALL)
install(DIRECTORY ../texelnet DESTINATION . ${only_for_python} PATTERN __pycache__ EXCLUDE)
install(TARGETS texelnet_python LIBRARY DESTINATION texelnet ${only_for_python})
install(TARGETS texelnet texelnet_program
        RUNTIME DESTINATION texelnet/${CMAKE_INSTALL_BINDIR} ${only_for_python}
        LIBRARY DESTINATION texelnet/${CMAKE_INSTALL_LIBDIR} ${only_for_python})
if(WIN32)
  # Windows looks for a module's libraries beside it.
  install(TARGETS texelnet RUNTIME DESTINATION texelnet ${only_for_python})
endif()
