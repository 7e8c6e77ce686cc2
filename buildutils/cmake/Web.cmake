# What a build with Emscripten adds. A program that links texelnet gets the flags that it needs.
target_compile_options(texelnet_objects PUBLIC -fwasm-exceptions PRIVATE $<$<CONFIG:Release,MinSizeRel>:-Oz>)
# When it optimises for size, Emscripten forbids all inlining, even of std::move in a loop over every weight.
target_compile_options(texelnet_objects PRIVATE $<$<CONFIG:Release,MinSizeRel>:-finline-functions>)
# A module that is linked for size has a memcpy that goes byte by byte. Every browser with exceptions has an instruction.
target_compile_options(texelnet_objects PRIVATE -mbulk-memory)
# Each of those browsers has these too. Without them, a conversion takes a dozen instructions.
target_compile_options(texelnet_objects PRIVATE -mnontrapping-fptoint -msign-ext)
if(NOT USE_MULTITHREADING)
  target_compile_options(texelnet_objects PRIVATE -fno-threadsafe-statics)
endif()
# A module never exits.
target_compile_options(texelnet_objects PRIVATE -fno-c++-static-destructors -fmerge-all-constants)
# A current Emscripten's module would otherwise be 13 KB more to download.
if(EMSCRIPTEN_VERSION VERSION_GREATER_EQUAL 4)
  target_compile_options(texelnet_objects PRIVATE $<$<CONFIG:Release,MinSizeRel>:-flto>)
endif()
target_compile_options(texelnet PUBLIC -fwasm-exceptions)
target_link_options(texelnet INTERFACE -fwasm-exceptions -sMAX_WEBGL_VERSION=2 -sALLOW_MEMORY_GROWTH)
# The default stack fell from 5 MB to 64 KB, which a long chain of fused layers overflows.
if(EMSCRIPTEN_VERSION VERSION_GREATER_EQUAL 3.1.27)
  target_link_options(texelnet INTERFACE -sSTACK_SIZE=5MB)
endif()

add_subdirectory(bindings/js)
if(BUILD_SAMPLES)
  add_subdirectory(samples/web)
endif()
