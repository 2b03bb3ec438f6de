# What `headroom profile` loads into the user's program. None of it is public.
add_subdirectory(core)
if(HEADROOM_HAVE_MPI)
  add_subdirectory(mpi)
endif()
if(HEADROOM_HAVE_CUPTI)
  add_subdirectory(cuda)
endif()
