# The programs that test_fortran.py runs.
set(job job_alone.f90)
if(HEADROOM_HAVE_MPI_F08)
  set(job job_mpi.f90)
endif()

add_library(fortran_structs OBJECT structs.c)
target_link_libraries(fortran_structs PRIVATE headroom)

file(GLOB suites CONFIGURE_DEPENDS check_*.f90)
add_executable(fortran_checks checks.f90 checking.f90 ${job} ${suites}
               $<TARGET_OBJECTS:fortran_structs>)
headroom_fortran_target(fortran_checks)
target_link_libraries(fortran_checks PRIVATE headroom_fortran)

if(HEADROOM_HAVE_MPI_F08)
  add_executable(fortran_comms comms.f90 checking.f90 ${job})
  headroom_fortran_target(fortran_comms)
  target_link_libraries(fortran_comms PRIVATE headroom_fortran MPI::MPI_Fortran)
  target_link_libraries(fortran_checks PRIVATE MPI::MPI_Fortran)
endif()
