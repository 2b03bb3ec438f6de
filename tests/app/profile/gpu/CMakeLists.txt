add_executable(known_work)
headroom_add_cuda_object(known_work known_work.cu FLAGS -g)

add_library(bare_cupti MODULE bare_cupti.c)
target_include_directories(bare_cupti SYSTEM PRIVATE ${HEADROOM_CUDA_INCLUDE} ${HEADROOM_CUPTI_INCLUDE})
target_link_libraries(bare_cupti PRIVATE ${HEADROOM_CUPTI_LIBRARY})
set_target_properties(bare_cupti PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/lib)
