# Tests are found by name, in folders that mirror the source:
#   test_NAME.c    a cmocka program, with the kernels in NAME_kernels.c beside it if there are any
#   test_NAME.py   a unittest module that drives the built programs
#   fuzz/fuzz_NAME.c   a fuzz target, replayed over fuzz/NAME/* when libFuzzer is not linked
# A C test that includes support/devices.h runs once for each device, as NAME.cpu and so on.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)

if(HEADROOM_SANITIZE)
  # hwloc's plug-ins leak, and are unloaded before a suppression could name them.
  set(sanitized HEADROOM_SANITIZED=1 HWLOC_PLUGINS_PATH=/nonexistent)
endif()

function(headroom_add_test name)
  add_test(NAME ${name} COMMAND ${ARGN} WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  # Tests run side by side, so idle OpenMP threads must not spin.
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 900
    ENVIRONMENT "HEADROOM_BUILD=${PROJECT_BINARY_DIR};OMP_WAIT_POLICY=passive;HEADROOM_MPIRUN=${MPIEXEC_EXECUTABLE};${sanitized}")
endfunction()

set(devices cpu debug cuda)
if(HEADROOM_HAVE_HIP)
  list(APPEND devices hip)
endif()

file(GLOB_RECURSE programs CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} test_*.c)
foreach(source ${programs})
  get_filename_component(program ${source} NAME_WE)
  string(REGEX REPLACE "^test_" "" name ${program})
  add_executable(${program} ${source})
  target_include_directories(${program} PRIVATE .)
  target_link_libraries(${program} PRIVATE Headroom::cmocka)
  if(source MATCHES "^lib/")
    target_link_libraries(${program} PRIVATE headroom Headroom::mpfr OpenMP::OpenMP_C
                          Threads::Threads ${CMAKE_DL_LIBS})
  else()
    target_link_libraries(${program} PRIVATE headroom_app)
  endif()
  string(REPLACE ${program}.c ${name}_kernels.c kernels ${source})
  if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/${kernels})
    headroom_add_kernels(${program} ${kernels})
  endif()
  file(STRINGS ${source} per_device REGEX "support/devices.h")
  if(per_device)
    foreach(device ${devices})
      headroom_add_test(${name}.${device} ${program} ${device})
    endforeach()
  else()
    headroom_add_test(${name} ${program})
  endif()
endforeach()

file(GLOB_RECURSE scripts CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} test_*.py)
foreach(source ${scripts})
  string(REGEX REPLACE ".*test_(.*)\\.py" "\\1" name ${source})
  headroom_add_test(${name}.py ${Python3_EXECUTABLE} -B support/run.py ${source})
endforeach()

# These read the caches and the power of a whole GPU, or keep all of it busy.
set_tests_properties(cuda_programs.py gpu_energy.py stress.py stress_faults.cuda
                     PROPERTIES RUN_SERIAL ON)
# Its spinning OpenMP threads need the cores to themselves.
set_tests_properties(stacks.py PROPERTIES RUN_SERIAL ON)
# The longest start first, so that none is left running alone at the end.
set_tests_properties(ranks_slurm.py energy.py project.py ranks_watchdog.py ranks.py models.py
                     survey.py PROPERTIES COST 100)

file(GLOB fuzzers CONFIGURE_DEPENDS fuzz/fuzz_*.c)
foreach(source ${fuzzers})
  get_filename_component(program ${source} NAME_WE)
  string(REGEX REPLACE "^fuzz_" "" name ${program})
  add_executable(${program} ${source})
  target_link_libraries(${program} PRIVATE headroom_app)
  if(HEADROOM_FUZZ)
    target_link_options(${program} PRIVATE -fsanitize=fuzzer)
  else()
    target_sources(${program} PRIVATE fuzz/replay.c)
  endif()
  file(GLOB seeds CONFIGURE_DEPENDS fuzz/${name}/*)
  headroom_add_test(${program} ${program} ${seeds})
endforeach()

if(HEADROOM_HAVE_FORTRAN)
  add_subdirectory(fortran)
endif()

if(HEADROOM_HAVE_CUPTI)
  add_subdirectory(app/profile/gpu)
endif()

add_subdirectory(trace)
add_subdirectory(directives)
add_subdirectory(hip)

add_library(fake_cuda SHARED fake/libcuda.c)
# Like a real driver, it is also loaded into programs that have no sanitizer.
target_compile_options(fake_cuda PRIVATE -fno-sanitize=all)
target_link_options(fake_cuda PRIVATE -fno-sanitize=all)
set_target_properties(fake_cuda PROPERTIES OUTPUT_NAME cuda SOVERSION 1
                      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/fake)
add_dependencies(test_peers fake_cuda)
target_compile_definitions(test_peers PRIVATE FAKE_DRIVER="$<TARGET_FILE:fake_cuda>")
headroom_add_test(host_pointers.fake_cuda test_host_pointers cuda)
set_property(TEST host_pointers.fake_cuda APPEND PROPERTY ENVIRONMENT FAKE_CUDA=apart
             LD_LIBRARY_PATH=${PROJECT_BINARY_DIR}/tests/fake:$ENV{LD_LIBRARY_PATH})
headroom_add_test(peers.bound test_peers)
set_property(TEST peers.bound APPEND PROPERTY ENVIRONMENT OMP_PROC_BIND=true)

target_sources(test_schedule PRIVATE ../lib/share/schedule.c)
target_include_directories(test_schedule PRIVATE ../lib)

add_library(fake_nvml SHARED fake/libnvidia-ml.c)
set_target_properties(fake_nvml PROPERTIES OUTPUT_NAME nvidia-ml SOVERSION 1
                      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/fake_nvml)
add_dependencies(test_meters fake_nvml)
add_dependencies(test_h100_energy fake_nvml)

if(HEADROOM_HAVE_METIS)
  add_library(fake_metis MODULE fake/libmetis.c)
  target_include_directories(fake_metis SYSTEM PRIVATE ${HEADROOM_metis_INCLUDE})
  add_dependencies(test_metis fake_metis)
  target_compile_definitions(test_metis PRIVATE FAKE_METIS="$<TARGET_FILE:fake_metis>")
  get_filename_component(metis_folder ${HEADROOM_METIS_FILE} DIRECTORY)
  set_property(TEST metis APPEND PROPERTY ENVIRONMENT
               LD_LIBRARY_PATH=${metis_folder}:$ENV{LD_LIBRARY_PATH})
endif()

# The library's tests again on each CPU variant, with a thread count that divides nothing evenly.
foreach(variant baseline avx2)
  foreach(name device sum)
    headroom_add_test(${name}.${variant} test_${name} cpu)
    set_property(TEST ${name}.${variant} APPEND PROPERTY ENVIRONMENT
                 HEADROOM_CPU_ISA=${variant} OMP_NUM_THREADS=3)
  endforeach()
endforeach()

add_library(halo_cases OBJECT lib/halo/world.c lib/halo/exchanges.c lib/halo/patterns.c
            lib/halo/inspection.c lib/halo/refusals.c)
target_include_directories(halo_cases PUBLIC .)
target_link_libraries(halo_cases PUBLIC headroom Headroom::cmocka)
target_link_libraries(test_halo PRIVATE halo_cases)

# mpi/test_ranks.py launches these.
if(HEADROOM_HAVE_MPI)
  add_executable(ranks_sum mpi/ranks_sum.c)
  target_include_directories(ranks_sum PRIVATE .)
  target_link_libraries(ranks_sum PRIVATE headroom_mpi Headroom::cmocka Headroom::mpfr)
  add_executable(ranks_halo mpi/ranks_halo.c)
  target_link_libraries(ranks_halo PRIVATE headroom_mpi halo_cases)
  add_subdirectory(app/comm)
  add_library(rank_faults MODULE fake/librank_faults.c)
  target_link_libraries(rank_faults PRIVATE MPI::MPI_C)
  set_target_properties(rank_faults PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  add_dependencies(ranks_halo rank_faults)
  if(NOT HEADROOM_SANITIZE)
    add_library(polite_ucx MODULE fake/libpolite_ucx.c)
    target_link_libraries(polite_ucx PRIVATE ${CMAKE_DL_LIBS})
    add_dependencies(ranks_halo polite_ucx)
    set_property(TEST ranks.py ranks_slurm.py APPEND PROPERTY ENVIRONMENT
                 LD_PRELOAD=$<TARGET_FILE:polite_ucx>)
  endif()
endif()

add_library(story OBJECT app/profile/story.c)
target_include_directories(story PRIVATE .)
target_link_libraries(story PUBLIC headroom_app Headroom::cmocka)
target_link_libraries(test_ledger PRIVATE story)
target_link_libraries(test_losses PRIVATE story)

# These save a profile's events, and give them to the ledger again.
foreach(program capture_events replay_events)
  add_executable(${program} app/profile/${program}.c)
  target_link_libraries(${program} PRIVATE headroom_app)
  set_target_properties(${program} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
endforeach()

# It finds the layers as the program does, in ../lib.
add_executable(watch_events app/profile/watch_events.c)
target_link_libraries(watch_events PRIVATE headroom_app)
set_target_properties(watch_events PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
add_dependencies(watch_events headroom_trace)
add_executable(watched app/profile/watched.c)
target_link_libraries(watched PRIVATE headroom_trace Threads::Threads)
if(HEADROOM_HAVE_MPI)
  add_dependencies(watch_events headroom_trace_mpi)
endif()
