file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
list(FILTER sources EXCLUDE REGEX "/lib/mpi/|/hr_[a-z]+_(kernels|cpu)\\.c$")
add_library(headroom_objects OBJECT ${sources})
# The prefix keeps these files' names apart from a user's own kernel files.
headroom_add_kernels(headroom_objects sum/hr_accumulate_kernels.c sum/hr_finish_kernels.c
                     halo/hr_exchange_kernels.c halo/hr_inspect_kernels.c
                     CPU_ONLY sum/hr_accumulate_cpu.c halo/hr_exchange_cpu.c)
target_include_directories(headroom_objects PRIVATE . ../include)
target_link_libraries(headroom_objects PRIVATE OpenMP::OpenMP_C)
if(HEADROOM_HAVE_CUDA)
  target_compile_definitions(headroom_objects PRIVATE HEADROOM_HAVE_CUDA)
  target_include_directories(headroom_objects SYSTEM PRIVATE ${HEADROOM_CUDA_INCLUDE})
endif()

add_library(headroom SHARED $<TARGET_OBJECTS:headroom_objects>)
add_library(headroom_static STATIC $<TARGET_OBJECTS:headroom_objects>)
set_target_properties(headroom PROPERTIES
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
set_target_properties(headroom_static PROPERTIES OUTPUT_NAME headroom)
foreach(library headroom headroom_static)
  add_library(Headroom::${library} ALIAS ${library})
  target_include_directories(${library} PUBLIC ${PROJECT_SOURCE_DIR}/include)
  target_link_libraries(${library} PRIVATE OpenMP::OpenMP_C Threads::Threads ${CMAKE_DL_LIBS}
                        PUBLIC m)
endforeach()

if(HEADROOM_HAVE_MPI)
  file(GLOB sources CONFIGURE_DEPENDS mpi/*.c)
  add_library(headroom_mpi SHARED ${sources})
  add_library(headroom_mpi_static STATIC ${sources})
  set_target_properties(headroom_mpi PROPERTIES
    VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
  set_target_properties(headroom_mpi_static PROPERTIES OUTPUT_NAME headroom_mpi)
  foreach(kind "" _static)
    add_library(Headroom::headroom_mpi${kind} ALIAS headroom_mpi${kind})
    target_include_directories(headroom_mpi${kind} PRIVATE .)
    target_link_libraries(headroom_mpi${kind} PUBLIC headroom${kind} MPI::MPI_C
                          PRIVATE ${CMAKE_DL_LIBS})
  endforeach()
endif()
