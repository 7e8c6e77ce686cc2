# Each folder with *_test.cpp files becomes one program, tests/FOLDER_test. A folder's optional extra.cmake can add
# to ${target}.

# Test code takes far longer to optimise than to run.
add_compile_options(-O0)

file(GLOB support_sources CONFIGURE_DEPENDS support/*.cpp ${PROJECT_SOURCE_DIR}/samples/networks/*.cpp
     ${PROJECT_SOURCE_DIR}/tools/conformance/random_graph.cpp ${PROJECT_SOURCE_DIR}/tools/conformance/layer_cases.cpp)
add_library(test_support STATIC ${support_sources})
target_include_directories(test_support PUBLIC . ${PROJECT_SOURCE_DIR}/samples ${PROJECT_SOURCE_DIR}/tools)
target_compile_definitions(test_support PUBLIC TEXELNET_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_link_libraries(test_support PUBLIC texelnet_objects GTest::gtest glm::glm nlohmann_json::nlohmann_json
                                          protozero::protozero flatbuffers::flatbuffers)
target_precompile_headers(test_support PRIVATE <gtest/gtest.h> <algorithm> <cmath> <functional> <random>
                          <nlohmann/json.hpp>)
texelnet_group_by_folder(test_support)

file(GLOB_RECURSE test_files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *_test.cpp)
list(TRANSFORM test_files REPLACE "/.*" "" OUTPUT_VARIABLE folders)
list(REMOVE_DUPLICATES folders)

# The tensors are small, so llvmpipe spends far longer compiling a shader than running it. Unoptimised code for narrow
# vectors compiles fastest.
set(quick_llvmpipe GALLIVM_PERF=nopt LP_NATIVE_VECTOR_WIDTH=128)

add_custom_target(unit_tests)
foreach(folder IN LISTS folders)
  set(target ${folder}_test)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_executable(${target} ${sources})
  target_link_libraries(${target} PRIVATE test_support texelnet_objects texelnet_picture GTest::gtest_main)
  target_precompile_headers(${target} REUSE_FROM test_support)
  # A precompiled header serves only code with the same flags, and the support library is compiled with -fPIC.
  set_target_properties(${target} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  target_compile_options(${target} PRIVATE -fPIC)
  texelnet_group_by_folder(${target})
  include(${CMAKE_CURRENT_SOURCE_DIR}/${folder}/extra.cmake OPTIONAL)
  add_dependencies(unit_tests ${target})
  # In two halves, because compiling shaders keeps only one core busy.
  foreach(half 0 1)
    add_test(NAME ${folder}.${half} COMMAND ${target})
    set_tests_properties(${folder}.${half} PROPERTIES
                         ENVIRONMENT "GTEST_TOTAL_SHARDS=2;GTEST_SHARD_INDEX=${half};${quick_llvmpipe}")
  endforeach()
endforeach()
