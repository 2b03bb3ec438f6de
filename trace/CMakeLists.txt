# What `headroom profile` loads into the user's program. None of it is public.
# It loads into programs that have no sanitizer's run time, so it is never built with one.
foreach(property COMPILE_OPTIONS LINK_OPTIONS)
  get_directory_property(options ${property})
  list(FILTER options EXCLUDE REGEX sanitize)
  set_directory_properties(PROPERTIES ${property} "${options}")
endforeach()

add_subdirectory(core)
add_subdirectory(mpi)
if(HEADROOM_HAVE_CUPTI)
  add_subdirectory(cuda)
  install(TARGETS headroom_trace_cuda LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR})
endif()
