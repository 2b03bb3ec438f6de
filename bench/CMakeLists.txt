if(HEADROOM_HAVE_CUDA)
  get_filename_component(cuda_root ${HEADROOM_CUDA_INCLUDE} DIRECTORY)
  find_library(HEADROOM_CUDART libcudart_static.a HINTS ${cuda_root} PATH_SUFFIXES lib64 lib REQUIRED)
  find_library(HEADROOM_CUDA_STUB cuda HINTS ${cuda_root} PATH_SUFFIXES lib64/stubs lib/stubs REQUIRED)
  add_executable(cuda_peers cuda_peers.c)
  target_include_directories(cuda_peers SYSTEM PRIVATE ${HEADROOM_CUDA_INCLUDE})
  target_link_libraries(cuda_peers PRIVATE headroom_app ${HEADROOM_CUDART} ${HEADROOM_CUDA_STUB}
                        stdc++ rt)
  # A run path would lead to the stub, and not to the driver.
  set_target_properties(cuda_peers PROPERTIES SKIP_BUILD_RPATH ON)
endif()
