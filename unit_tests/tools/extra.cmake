# texelnet_models links the library, and the tests link its objects.
target_sources(${target} PRIVATE ${PROJECT_SOURCE_DIR}/tools/models/class_names.cpp
               ${PROJECT_SOURCE_DIR}/tools/models/label_file.cpp)
