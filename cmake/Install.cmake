# Installs the libraries and their headers. fortran/ adds the module.
set(libraries headroom headroom_static)
if(HEADROOM_HAVE_MPI)
  list(APPEND libraries headroom_mpi headroom_mpi_static)
  # It finds libheadroom beside itself, and the MPI that it was built for.
  set_property(TARGET headroom_mpi APPEND PROPERTY INSTALL_RPATH $ORIGIN)
  set_property(TARGET headroom_mpi PROPERTY INSTALL_RPATH_USE_LINK_PATH ON)
endif()
install(TARGETS ${libraries})
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/headroom TYPE INCLUDE)
