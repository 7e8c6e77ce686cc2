# What the samples and the texelnet program know of published models: their metadata, their labels, and the ports of
# detectors. The web page uses it too, and reads its files itself.
add_library(texelnet_models STATIC box_layout.cpp calibration.cpp class_names.cpp detector_inputs.cpp
                                   detector_outputs.cpp label_file.cpp layout_guess.cpp metadata.cpp ports.cpp)
target_link_libraries(texelnet_models PUBLIC texelnet::texelnet PRIVATE nlohmann_json::nlohmann_json)
# The second is for core/printable.hpp, which needs nothing of the library: see CONTRIBUTING.md.
target_include_directories(texelnet_models PUBLIC .. PRIVATE ${PROJECT_SOURCE_DIR}/engine)
if(NOT EMSCRIPTEN)
  target_sources(texelnet_models PRIVATE files.cpp top_five.cpp)
  target_link_libraries(texelnet_models PUBLIC texelnet_picture)
endif()
texelnet_group_by_folder(texelnet_models)
