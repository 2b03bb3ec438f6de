add_executable(known_work)
headroom_add_cuda_object(known_work known_work.cu FLAGS -g)

add_library(bare_cupti MODULE bare_cupti.c)
target_include_directories(bare_cupti SYSTEM PRIVATE ${HEADROOM_CUDA_INCLUDE} ${HEADROOM_CUPTI_INCLUDE})
target_link_libraries(bare_cupti PRIVATE ${HEADROOM_CUPTI_LIBRARY})
set_target_properties(bare_cupti PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/lib)

string(REGEX MATCH "^[0-9]+" cuda_major ${HEADROOM_CUDA_VERSION})
add_library(fake_cupti SHARED ${PROJECT_SOURCE_DIR}/tests/fake/libcupti.c)
target_include_directories(fake_cupti SYSTEM PRIVATE ${HEADROOM_CUDA_INCLUDE} ${HEADROOM_CUPTI_INCLUDE})
set_target_properties(fake_cupti PROPERTIES OUTPUT_NAME cupti SOVERSION ${cuda_major}
                      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/fake/cupti)
add_executable(pretend pretend.c)
target_link_libraries(pretend PRIVATE fake_cupti ${CMAKE_DL_LIBS})

add_executable(choose_counters choose_counters.c ${PROJECT_SOURCE_DIR}/trace/cuda/turns.c)
target_include_directories(choose_counters PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(choose_counters PRIVATE headroom_counters headroom Headroom::cmocka ${HEADROOM_CUPTI_LIBRARY} m)
headroom_add_test(choose_counters choose_counters)
set_property(TEST choose_counters APPEND PROPERTY ENVIRONMENT
             LD_LIBRARY_PATH=${PROJECT_BINARY_DIR}/tests/fake:$ENV{LD_LIBRARY_PATH})
