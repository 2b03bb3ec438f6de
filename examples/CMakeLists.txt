add_executable(heat heat/heat.c)
target_link_libraries(heat PRIVATE Headroom::headroom)
headroom_add_kernels(heat heat/heat_kernels.c)
