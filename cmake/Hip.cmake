# Finds a compiler for AMD's GPUs. Nothing else is needed: the runtime is opened at run time.
set(HEADROOM_HIP AUTO CACHE STRING "Build the HIP back end: ON, OFF or AUTO")
set(HEADROOM_HIP_ARCHITECTURES "gfx90a;gfx942" CACHE STRING "AMD GPUs that get machine code")
set(HEADROOM_HIP_FLAGS "" CACHE STRING "More options for the HIP compiler, such as --rocm-path")

# Only ROCm's own compiler is sought, since any other Clang needs to be told where ROCm is.
if(HEADROOM_HIP)
  find_program(HEADROOM_HIP_COMPILER amdclang++ HINTS ENV ROCM_PATH PATHS /opt/rocm
               PATH_SUFFIXES bin llvm/bin DOC "ROCm's amdclang++, or a Clang that finds ROCm")
endif()
set(hip_found OFF)
set(remedy "install ROCm's rocm-hip-runtime-dev (or load its module), or set HEADROOM_HIP_COMPILER to a Clang")
if(HEADROOM_HIP AND HEADROOM_HIP_COMPILER)
  if(NOT HEADROOM_HIP_ARCHITECTURES)
    message(FATAL_ERROR "HEADROOM_HIP_ARCHITECTURES is empty: name a GPU, such as gfx90a")
  endif()
  list(TRANSFORM HEADROOM_HIP_ARCHITECTURES PREPEND --offload-arch= OUTPUT_VARIABLE targets)
  separate_arguments(more NATIVE_COMMAND "${HEADROOM_HIP_FLAGS}")
  # HIP's header comes first, as CUDA's does.
  set(HEADROOM_HIP_COMMAND ${HEADROOM_HIP_COMPILER} -x hip --cuda-device-only --gpu-bundle-output
      -std=c++17 ${targets} ${more} -include hip/hip_runtime.h CACHE INTERNAL "")
  # Only success is remembered: ROCm may be mended later.
  if(NOT HEADROOM_HIP_COMMAND STREQUAL "${HEADROOM_HIP_WORKS}")
    set(trial ${CMAKE_BINARY_DIR}/CMakeFiles/headroom_trial.hip)
    file(WRITE ${trial} "__global__ void trial() {}\n")
    execute_process(COMMAND ${HEADROOM_HIP_COMMAND} -c -o ${trial}fb ${trial}
                    RESULT_VARIABLE failed OUTPUT_QUIET ERROR_VARIABLE errors)
    if(failed)
      string(REGEX MATCH "error: [^\n;]*" first "${errors}")
      if(NOT first)
        set(first "${HEADROOM_HIP_COMPILER}: ${failed}")
      endif()
      string(APPEND remedy " that can compile for HEADROOM_HIP_ARCHITECTURES (${first})")
    else()
      set(HEADROOM_HIP_WORKS "${HEADROOM_HIP_COMMAND}" CACHE INTERNAL "")
    endif()
  endif()
  execute_process(COMMAND ${HEADROOM_HIP_COMPILER} --version OUTPUT_VARIABLE banner ERROR_QUIET)
  if(HEADROOM_HIP_COMMAND STREQUAL "${HEADROOM_HIP_WORKS}" AND banner MATCHES "clang version ([0-9.]+)")
    set(hip_clang ${CMAKE_MATCH_1})
    set(hip_found ON)
  endif()
endif()
headroom_settle(HIP ${hip_found} "${remedy}")
# Cached, so that headroom_add_kernels sees it from a parent project too.
set(HEADROOM_KERNELS_HIP ${HEADROOM_HAVE_HIP} CACHE INTERNAL "")

set(HEADROOM_HIP_BUILT "")
if(HEADROOM_HAVE_HIP)
  list(JOIN HEADROOM_HIP_ARCHITECTURES " " HEADROOM_HIP_BUILT)
  string(APPEND HEADROOM_HIP_BUILT " by Clang ${hip_clang}")
endif()
