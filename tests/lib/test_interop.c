/* The library beside a program that has a CUDA context, memory and streams of its own. */
#include "support/check.h"

#include <dlfcn.h>
#include <headroom/device.h>

HR_DECLARE_KERNEL(number_in_order);

enum { COUNT = 1000 };

static struct {
    int (*create)(void **context, unsigned flags, int device);
    int (*destroy)(void *context);
    int (*current)(void **context);
    int (*alloc)(int64_t **memory, size_t bytes);
    int (*to_host)(void *to, const void *from, size_t bytes);
    int (*stream_create)(void **stream, unsigned flags);
    int (*stream_wait)(void *stream);
    int (*stream_context)(void *stream, void **context);
} cuda;

static void bind(void *slot, const char *name) {
    void *address = dlsym(dlopen("libcuda.so.1", RTLD_NOW), name);
    assert_non_null(address);
    memcpy(slot, &address, sizeof address);
}

static int bind_driver(void **state) {
    (void)state;
    bind(&cuda.create, "cuCtxCreate_v2");
    bind(&cuda.destroy, "cuCtxDestroy_v2");
    bind(&cuda.current, "cuCtxGetCurrent");
    bind(&cuda.alloc, "cuMemAlloc_v2");
    bind(&cuda.to_host, "cuMemcpyDtoH_v2");
    bind(&cuda.stream_create, "cuStreamCreate");
    bind(&cuda.stream_wait, "cuStreamSynchronize");
    bind(&cuda.stream_context, "cuStreamGetCtx");
    return 0;
}

static void expect_current(const void *expected) {
    void *context = &context;
    assert_int_equal(cuda.current(&context), 0);
    assert_ptr_equal(context, expected);
}

static void number_on(hr_device *device, void *native, int64_t *memory, int64_t count) {
    static int64_t found[COUNT];
    hr_stream *stream = NULL;
    assert_hr(hr_stream_wrap(device, native, &stream));
    assert_ptr_equal(hr_stream_native(stream), native);
    assert_hr(hr_launch(stream, &number_in_order, count, &memory, sizeof memory));
    assert_int_equal(cuda.stream_wait(native), 0);
    assert_int_equal(cuda.to_host(found, memory, sizeof found), 0);
    for (int64_t i = 0; i < count; i++)
        assert_int_equal(found[i], i);
    hr_stream_destroy(stream);
}

static void the_callers_context_memory_and_streams_are_used(void **state) {
    (void)state;
    void *context = NULL, *native = NULL, *owner = NULL;
    int64_t *memory = NULL;
    hr_device *device = NULL;
    hr_stream *ours = NULL;
    assert_int_equal(cuda.create(&context, 0, 0), 0);
    assert_int_equal(cuda.alloc(&memory, COUNT * sizeof *memory), 0);
    assert_int_equal(cuda.stream_create(&native, 1), 0);
    assert_hr(hr_device_open("cuda:0", NULL, &device));
    number_on(device, NULL, memory, COUNT / 2);
    number_on(device, native, memory, COUNT);
    assert_int_equal(cuda.stream_wait(native), 0);
    assert_hr(hr_stream_create(device, &ours));
    assert_int_equal(cuda.stream_context(hr_stream_native(ours), &owner), 0);
    assert_ptr_equal(owner, context);
    hr_stream_destroy(ours);
    hr_device_close(device);
    expect_current(context);
    assert_int_equal(cuda.destroy(context), 0);
}

static void the_current_context_is_left_as_found(void **state) {
    (void)state;
    hr_device *first = NULL, *second = NULL;
    hr_stream *stream = NULL;
    void *memory = NULL, *other = NULL;
    int64_t found[COUNT];
    assert_hr(hr_device_open("cuda:0", NULL, &first));
    assert_hr(hr_device_open("cuda:0", NULL, &second));
    assert_hr(hr_alloc(second, HR_MEMORY_DEVICE, sizeof found, &memory));
    assert_hr(hr_stream_create(first, &stream));
    expect_current(NULL);
    assert_int_equal(cuda.create(&other, 0, 0), 0);
    assert_hr(hr_launch(stream, &number_in_order, COUNT, &memory, sizeof memory));
    assert_hr(hr_copy(stream, found, memory, sizeof found));
    hr_stream_destroy(stream);
    assert_int_equal(found[COUNT - 1], COUNT - 1);
    hr_device_close(first);
    hr_free(second, memory);
    hr_device_close(second);
    expect_current(other);
    assert_int_equal(cuda.destroy(other), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_callers_context_memory_and_streams_are_used),
        cmocka_unit_test(the_current_context_is_left_as_found),
    };
    int32_t count = 0;
    if (hr_device_count(HR_DEVICE_CUDA, &count) != HR_OK)
        return EXIT_SKIPPED;
    return cmocka_run_group_tests(tests, bind_driver, NULL);
}
