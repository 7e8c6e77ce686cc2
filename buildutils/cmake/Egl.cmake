# Makes the target EGL::EGL if EGL is installed. CMake's FindOpenGL would demand desktop OpenGL's library too, which
# minimal systems and many boards lack.
if(NOT TARGET EGL::EGL)
  find_path(EGL_INCLUDE_DIR EGL/egl.h)
  find_library(EGL_LIBRARY EGL)
  if(EGL_INCLUDE_DIR AND EGL_LIBRARY)
    add_library(EGL::EGL UNKNOWN IMPORTED)
    set_target_properties(EGL::EGL PROPERTIES IMPORTED_LOCATION ${EGL_LIBRARY}
                                              INTERFACE_INCLUDE_DIRECTORIES ${EGL_INCLUDE_DIR})
  endif()
endif()
