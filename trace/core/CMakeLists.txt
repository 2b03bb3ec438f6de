file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(headroom_trace SHARED ${sources} ../modules.c)
target_include_directories(headroom_trace PUBLIC .. PRIVATE ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(headroom_trace PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
# Signal handlers call into it, and must not meet the dynamic linker there.
target_link_options(headroom_trace PRIVATE LINKER:-z,now LINKER:-z,nodelete)
install(TARGETS headroom_trace)
