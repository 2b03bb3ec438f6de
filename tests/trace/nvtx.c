/* nvtx SCENE: programs with known NVTX ranges, for test_nvtx.py. */
#include "scenes.h"
#include "trace.h"

#include <headroom/region.h>
#include <nvtx3/nvToolsExt.h>
#include <signal.h>

int library_enter(void);
int library_leave(void);

#define SAYING(type, member, value)                                                                \
    &(nvtxEventAttributes_t) {                                                                     \
        .version = NVTX_VERSION, .size = NVTX_EVENT_ATTRIB_STRUCT_SIZE,                            \
        .messageType = NVTX_MESSAGE_TYPE_##type, .message.member = (value)                         \
    }

/* Sends the thread's range, as the CUDA layer does with each call. */
static void call(const char *name) {
    hr_trace_send(&(trace_event){
        .kind = EVENT_CALL, .name = hr_trace_name(name, 0), .range = hr_trace_thread.range});
}

static void forms(void) {
    REQUIRE(nvtxRangePushA("a") == 0);
    REQUIRE(nvtxRangePushW(L"w\u00e9\u20ac\U0001F680") == 1);
    REQUIRE(nvtxRangePop() == 1);
    REQUIRE(nvtxRangePushEx(SAYING(ASCII, ascii, "ex")) == 1);
    REQUIRE(nvtxDomainRangePushEx(NULL, SAYING(UNICODE, unicode, L"ex")) == 2);
    REQUIRE(nvtxRangePop() == 2 && nvtxDomainRangePop(NULL) == 1 && nvtxRangePop() == 0);
    nvtxRangePushEx(SAYING(REGISTERED, registered, nvtxDomainRegisterStringW(NULL, L"a")));
    nvtxRangePop();
    nvtxRangePushEx(SAYING(ASCII, ascii, NULL));
    nvtxRangePop();
    nvtxMarkA("not a range");
    nvtxDomainHandle_t domain = nvtxDomainCreateW(L"mine");
    nvtxRangeEnd(nvtxRangeStartA("s"));
    nvtxRangeEnd(nvtxRangeStartW(L"s"));
    nvtxRangeEnd(nvtxRangeStartEx(SAYING(ASCII, ascii, "s")));
    nvtxDomainRangeEnd(domain, nvtxDomainRangeStartEx(domain, SAYING(ASCII, ascii, "s")));
    nvtxDomainDestroy(domain);
}

static void domains(void) {
    REQUIRE(library_enter() == 0);
    call("library alone");
    REQUIRE(nvtxRangePushA("step") == 0);
    REQUIRE(library_enter() == 1);
    call("library in step");
    hr_region_begin("region");
    call("region in step");
    REQUIRE(library_leave() == 1);
    REQUIRE(library_leave() == 0);
    REQUIRE(nvtxRangePop() == 0);
    call("region after step");
    hr_region_end("region");
    call("none");
}

static void *end_range(void *id) {
    nvtxRangeEnd(*(nvtxRangeId_t *)id);
    return NULL;
}

static void overlaps(void) {
    nvtxRangeId_t ids[100];
    mark("before");
    for (int i = 0; i < 100; i++) {
        ids[i] = nvtxRangeStartA("request");
        REQUIRE(ids[i] && (i == 0 || ids[i] != ids[i - 1]));
    }
    mark("first");
    call("not nested");
    nap(20);
    mark("last");
    for (int i = 0; i < 100; i++)
        on_threads(1, end_range, &ids[i]);
    mark("after");
}

static void killed(void) {
    nvtxRangeStartA("started");
    nvtxRangeStartA("started");
    nvtxRangePushA("pushed");
    nap(40);
    raise(SIGKILL);
}

static void stray_pop(void) {
    REQUIRE(nvtxRangePop() < 0 && library_enter() == 0 && nvtxRangePop() < 0);
    REQUIRE(library_leave() == 0);
}

static void stray_end(void) {
    const nvtxRangeId_t first = nvtxRangeStartA("first");
    nvtxRangeEnd(first);
    const nvtxRangeId_t second = nvtxRangeStartA("second");
    nvtxRangeEnd(first);
    nap(20);
    nvtxRangeEnd(second);
}

static void deep(void) {
    for (int i = 0; i < 300; i++)
        REQUIRE(nvtxRangePushA("r") == i);
    for (int i = 299; i >= 0; i--)
        REQUIRE(nvtxRangePop() == i);
}

int main(int argc, char **argv) {
    static const scene scenes[] = {
        SCENE(forms),     SCENE(domains),   SCENE(overlaps), SCENE(killed),
        SCENE(stray_pop), SCENE(stray_end), SCENE(deep),     {0}};
    return play_scene(scenes, argv[argc - 1]);
}
