# minizip, a part of zlib, reads the labels that are attached to a .tflite model. It is linked statically, so the library
# needs nothing more at run time. Without it the library still builds, and says why such a model has no labels.
set(TEXELNET_ZLIB_SOURCE "" CACHE PATH "zlib's source, to build minizip from where it is not installed")

# Sets `result` to the folder of zlib's source, or to nothing if it cannot be downloaded.
function(texelnet_download_zlib result)
  set(folder ${PROJECT_BINARY_DIR}/zlib)
  if(NOT EXISTS ${folder}/zlib.h)
    message(STATUS "minizip is not installed: downloading zlib v1.3.1")
    # FetchContent would stop the build if there is no network.
    file(REMOVE_RECURSE ${folder})
    execute_process(COMMAND git clone --quiet --depth 1 --branch v1.3.1 https://github.com/madler/zlib ${folder}
                    TIMEOUT 120 OUTPUT_QUIET ERROR_QUIET)
  endif()
  if(EXISTS ${folder}/zlib.h)
    set(${result} ${folder} PARENT_SCOPE)
  endif()
endfunction()

# Compiles only what reads an archive.
function(texelnet_compile_minizip target folder)
  set(sources adler32.c crc32.c inffast.c inflate.c inftrees.c zutil.c contrib/minizip/ioapi.c contrib/minizip/unzip.c)
  list(TRANSFORM sources PREPEND ${folder}/)
  target_sources(${target} PRIVATE ${sources})
  target_include_directories(${target} SYSTEM PRIVATE ${folder} ${folder}/contrib)
  set_target_properties(${target} PROPERTIES C_VISIBILITY_PRESET hidden)
  # It reads from memory, so it needs no large files. Its warnings are not ours to fix.
  set_source_files_properties(${sources} PROPERTIES COMPILE_OPTIONS -w COMPILE_DEFINITIONS "NO_GZIP;USE_FILE32API"
                              SKIP_UNITY_BUILD_INCLUSION ON)
endfunction()

# `target` gets the definition TEXELNET_MINIZIP if it gets the library.
function(texelnet_add_minizip target)
  set(source ${TEXELNET_ZLIB_SOURCE})
  if(NOT source AND NOT CMAKE_CROSSCOMPILING)
    find_path(MINIZIP_INCLUDE_DIR minizip/unzip.h)
    find_library(MINIZIP_ARCHIVE libminizip.a)
    find_library(ZLIB_ARCHIVE libz.a)
  endif()
  if(NOT source AND MINIZIP_INCLUDE_DIR AND MINIZIP_ARCHIVE AND ZLIB_ARCHIVE)
    target_include_directories(${target} SYSTEM PRIVATE ${MINIZIP_INCLUDE_DIR})
    target_link_libraries(${target} PUBLIC ${MINIZIP_ARCHIVE} ${ZLIB_ARCHIVE})
  else()
    if(NOT source)
      texelnet_download_zlib(source)
    endif()
    if(NOT source)
      message(WARNING "minizip was not found, and zlib cannot be downloaded, so the labels that are attached to a .tflite "
                      "model will not be read. On Debian, install libminizip-dev, or set TEXELNET_ZLIB_SOURCE.")
      return()
    endif()
    texelnet_compile_minizip(${target} ${source})
  endif()
  target_compile_definitions(${target} PRIVATE TEXELNET_MINIZIP)
endfunction()
