# The flags that all of texelnet is compiled with.

if(MSVC)
  # Standard C++ in UTF-8 sources, and room for the sections of a unity build.
  add_compile_options(/W3 /permissive- /utf-8 /bigobj $<$<CXX_COMPILER_ID:MSVC>:/Zc:preprocessor>
                      $<$<BOOL:${TEXELNET_WERROR}>:/WX>)
  # Narrowing, which the other compilers are not asked about either, and standard types in exported classes.
  add_compile_options(/wd4244 /wd4267 /wd4305 /wd4251 /wd4275)
  add_compile_definitions(_CRT_SECURE_NO_WARNINGS)
else()
  # GCC 12 wrongly sees overlapping copies in std::string (its bug 105329).
  add_compile_options(-Wall -Wextra -Wpedantic -Wshadow $<$<CXX_COMPILER_ID:GNU>:-Wno-restrict>
                      $<$<BOOL:${TEXELNET_WERROR}>:-Werror>)

  # The GPU does the work, and most of our code runs once. So it is made small, and the few hot files ask for more.
  add_compile_options($<$<CONFIG:Release>:-Os>)
endif()

if(WIN32)
  add_compile_definitions(NOMINMAX WIN32_LEAN_AND_MEAN)
endif()
if(MINGW)
  add_compile_options($<$<CXX_COMPILER_ID:GNU>:-Wa,-mbig-obj>)
endif()

# Makes a shared library smaller, where both the linker and the C library that will load it know the packed form.
function(texelnet_pack_relocations target)
  include(CheckCSourceCompiles)
  set(flag LINKER:-z,pack-relative-relocs)
  set(CMAKE_REQUIRED_LINK_OPTIONS ${flag} LINKER:--fatal-warnings)
  check_c_source_compiles([[
    #include <features.h>
    #if !__GLIBC_PREREQ(2, 36) || defined(__ANDROID__)
    #error
    #endif
    int main(void) { return 0; }]] TEXELNET_PACKS_RELOCATIONS)
  if(TEXELNET_PACKS_RELOCATIONS)
    target_link_options(${target} PRIVATE ${flag})
  endif()
endfunction()
