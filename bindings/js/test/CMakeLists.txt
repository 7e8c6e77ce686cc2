# A module with hand-coded networks in it, and a C++ program that makes its own WebGL2 context.
set(root ${PROJECT_SOURCE_DIR})
texelnet_add_web_module(texelnet_js_hand_coded FOLDER hand_coded SOURCES hand_coded.cpp
                        ${root}/samples/networks/stylenet.cpp ${root}/templates/custom_layer/edge_strength.cpp)
target_include_directories(texelnet_js_hand_coded PRIVATE ${root}/samples ${root}/templates)

add_executable(texelnet_web_program program.cpp)
target_link_libraries(texelnet_web_program PRIVATE texelnet::texelnet)
set_target_properties(texelnet_web_program PROPERTIES OUTPUT_NAME program RUNTIME_OUTPUT_DIRECTORY .)

# Optimising at link time takes most of a minute, so only the shipped module pays for it.
# Without the check, a stack that overflows writes over other data in silence.
foreach(target texelnet_js_hand_coded texelnet_web_program)
  target_link_options(${target} PRIVATE $<$<NOT:$<CONFIG:Debug>>:-O1> -sSTACK_OVERFLOW_CHECK=2)
endforeach()

# The samples bring the suite.
if(BUILD_SAMPLES)
  add_executable(texelnet_web_conformance conformance.cpp)
  target_link_libraries(texelnet_web_conformance PRIVATE texelnet_conformance)
  set_target_properties(texelnet_web_conformance PROPERTIES OUTPUT_NAME conformance RUNTIME_OUTPUT_DIRECTORY .)
  target_link_options(texelnet_web_conformance PRIVATE --no-entry -sMODULARIZE -sEXPORT_ES6 -sENVIRONMENT=web
                      -sEXPORTED_RUNTIME_METHODS=ccall $<$<NOT:$<CONFIG:Debug>>:-O1>)
endif()
