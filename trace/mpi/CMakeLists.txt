# The layer's source goes beside the libraries, for users to build against their own MPI.
file(GLOB sources CONFIGURE_DEPENDS *.c)
set(shipped ${sources} layer.h functions.def ../mpi_calls.h ../trace.h ../events.h)
foreach(file ${shipped})
  get_filename_component(name ${file} NAME)
  configure_file(${file} ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/headroom-mpi-layer/${name} COPYONLY)
endforeach()
install(FILES ${shipped} DESTINATION ${CMAKE_INSTALL_LIBDIR}/headroom-mpi-layer)

if(NOT HEADROOM_HAVE_MPI)
  return()
endif()

# It takes MPI's header alone. libheadroom_trace is always preloaded before it.
add_library(headroom_trace_mpi SHARED ${sources})
target_include_directories(headroom_trace_mpi SYSTEM PRIVATE ${MPI_C_INCLUDE_DIRS})
target_compile_definitions(headroom_trace_mpi PRIVATE ${MPI_C_COMPILE_DEFINITIONS})
target_link_libraries(headroom_trace_mpi PRIVATE headroom_trace Threads::Threads ${CMAKE_DL_LIBS})
set_target_properties(headroom_trace_mpi PROPERTIES INSTALL_RPATH $ORIGIN)
install(TARGETS headroom_trace_mpi)
