# The source is assembled and installed even with no Fortran compiler: users may bring their own.
set(source ${CMAKE_CURRENT_BINARY_DIR}/headroom.f90)
file(GLOB parts CONFIGURE_DEPENDS *.f90 *.f90.in)
add_custom_command(
  OUTPUT ${source}
  COMMAND ${CMAKE_COMMAND} -DOUTPUT=${source} -P ${CMAKE_CURRENT_SOURCE_DIR}/Assemble.cmake
  DEPENDS Assemble.cmake ${parts}
  COMMENT "Assembling the Fortran module"
  VERBATIM)
add_custom_target(headroom_fortran_source ALL DEPENDS ${source})
install(FILES ${source} headroom_mpi.f90 DESTINATION ${CMAKE_INSTALL_DATADIR}/headroom/fortran)

if(NOT HEADROOM_HAVE_FORTRAN)
  return()
endif()

# Static, since it belongs to one compiler and has no ABI to keep.
add_library(headroom_fortran STATIC ${source})
add_library(Headroom::headroom_fortran ALIAS headroom_fortran)
add_dependencies(headroom_fortran headroom_fortran_source)
headroom_fortran_target(headroom_fortran)
get_target_property(modules headroom_fortran Fortran_MODULE_DIRECTORY)
target_include_directories(headroom_fortran INTERFACE ${modules})
target_link_libraries(headroom_fortran PUBLIC headroom)
if(HEADROOM_HAVE_MPI)
  target_sources(headroom_fortran PRIVATE headroom_mpi.f90)
  target_link_libraries(headroom_fortran PUBLIC headroom_mpi)
endif()
install(TARGETS headroom_fortran)
install(DIRECTORY ${modules}/ DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/headroom/fortran)
