/* The clock ticks whenever another thread takes its turn, and each word remembers the tick of its
 * last write and read. An earlier access races with the present one if it came from another block
 * of this launch, or from another thread since the last barrier. So a race is found whatever order
 * the threads happen to run in. */
#include "device/debug/checker.h"

#include "core/error.h"
#include "device/debug/region.h"

#include <inttypes.h>
#include <link.h>
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_SHARED = 32, SHARED_BYTES_LIMIT = 48 << 10 };

/* The clock moves in steps of two. An odd `written` above HR_LONG_AGO marks an atomic. */
enum { TICK = 2, ATOMIC_MARK = 1 };

typedef struct range {
    uintptr_t begin, end;
} range;

static struct {
    uint64_t now, launch_start, block_start, phase_start;
    const hr_kernel *kernel;
    int64_t block;
    int32_t thread;
    uintptr_t stack_top;
    range args, span, constant;
    hr_region shared[MAX_SHARED];
    size_t shared_count;
    uint64_t shared_bytes;
    jmp_buf escape;
} state = {.now = TICK};

static _Noreturn void fault(const char *verb, const char *what, const hr_region *region,
                            const void *address) {
    char who[64], where[96] = "";
    snprintf(who, sizeof who, state.thread < 0 ? "%s %" PRId64 : "%s %" PRId64 ", thread %d",
             state.kernel->shape == HR_SHAPE_INDEX_ ? "index" : "block", state.block, state.thread);
    if (region)
        snprintf(where, sizeof where, " (byte %" PRIdPTR " of %" PRIu64 ")",
                 (intptr_t)address - (intptr_t)region->base, region->bytes);
    hr_error_set("debug: kernel %s, %s %s %s%s", state.kernel->name, who, verb, what, where);
    longjmp(state.escape, 1);
}

static bool races(uint64_t tick) {
    tick &= ~(uint64_t)ATOMIC_MARK;
    return tick >= state.launch_start && tick != state.now &&
           (tick < state.block_start || tick >= state.phase_start);
}

/* Of two accesses of one sort, the one that races with the present is the one to remember. */
static const char *check_word(hr_shadow *word, int32_t kind) {
    const bool written_by_other = races(word->written), read_by_other = races(word->read);
    if (kind == HR_ACCESS_READ_ || kind == HR_ACCESS_BULK_READ_) {
        word->read = read_by_other ? word->read : state.now;
        return written_by_other ? "what another thread writes: a data race" : NULL;
    }
    const bool atomic = kind == HR_ACCESS_ATOMIC_;
    if (written_by_other && !(atomic && (word->written & ATOMIC_MARK)))
        return "what another thread also writes: a data race";
    if (!written_by_other)
        word->written = state.now | (atomic ? ATOMIC_MARK : 0);
    return read_by_other ? "what another thread reads: a data race" : NULL;
}

static const char *check_region(const hr_region *region, const void *address, size_t bytes,
                                int32_t kind) {
    const char *problem = hr_region_fault(region, address, bytes);
    if (problem)
        return problem;
    if (region->kind == HR_MEMORY_PINNED)
        return "pinned memory, which is for copies: use device or mapped memory";
    /* A bulk read may take in a struct's padding, which nothing writes. */
    const bool needs_value =
        region->kind == HR_MEMORY_DEVICE && (kind == HR_ACCESS_READ_ || kind == HR_ACCESS_ATOMIC_);
    const size_t begin = (uintptr_t)address - (uintptr_t)region->base, end = begin + bytes;
    for (size_t at = begin / HR_WORD * HR_WORD; at < end && !problem; at += HR_WORD) {
        hr_shadow *word = &region->shadow[at / HR_WORD];
        if (needs_value && word->written == HR_NEVER)
            problem = "memory that nothing has written: is a copy, a wait or a barrier missing?";
        else if (at >= begin && at + HR_WORD <= end)
            problem = check_word(word, kind);
        else if (kind == HR_ACCESS_WRITE_ && word->written == HR_NEVER)
            word->written = HR_LONG_AGO; /* threads may own different bytes of one word */
    }
    return problem;
}

static bool within(range span, uintptr_t address) {
    return address >= span.begin && address < span.end;
}

static int find_constant_segment(struct dl_phdr_info *image, size_t size, void *address) {
    (void)size;
    for (int i = 0; i < image->dlpi_phnum; i++) {
        const ElfW(Phdr) *header = &image->dlpi_phdr[i];
        const uintptr_t begin = image->dlpi_addr + header->p_vaddr;
        const range segment = {begin, begin + header->p_memsz};
        const bool constant = header->p_type == PT_GNU_RELRO ||
                              (header->p_type == PT_LOAD && !(header->p_flags & PF_W));
        if (constant && within(segment, (uintptr_t)address)) {
            state.constant = segment;
            return 1;
        }
    }
    return 0;
}

static const hr_region *find_shared(uintptr_t address) {
    for (size_t i = 0; i < state.shared_count; i++)
        if (address - (uintptr_t)state.shared[i].base < state.shared[i].bytes)
            return &state.shared[i];
    return NULL;
}

static bool is_readable_constant(const void *address) {
    const uintptr_t at = (uintptr_t)address;
    return within(state.args, at) || within(state.span, at) || within(state.constant, at) ||
           dl_iterate_phdr(find_constant_segment, (void *)address);
}

static void on_access(const void *address, size_t bytes, int32_t kind) {
    const bool reading = kind == HR_ACCESS_READ_ || kind == HR_ACCESS_BULK_READ_;
    const char *verb = reading ? "reads" : kind == HR_ACCESS_WRITE_ ? "writes" : "updates";
    const range stack = {(uintptr_t)__builtin_frame_address(0), state.stack_top};
    const bool local = within(stack, (uintptr_t)address);
    const hr_region *shared = find_shared((uintptr_t)address);
    const hr_region *region = shared || local ? shared : hr_region_find(address);
    if (region) {
        const char *problem = check_region(region, address, bytes, kind);
        if (problem)
            fault(verb, problem, region, address);
    } else if (!local && bytes > 0 && !(reading && is_readable_constant(address))) {
        fault(verb, "memory that is not the device's: a host pointer, or far out of bounds", NULL,
              address);
    }
}

static void on_share(void *memory, size_t bytes) {
    memset(memory, HR_POISON, bytes);
    if (find_shared((uintptr_t)memory))
        return; /* declared in a loop */
    state.shared_bytes += bytes;
    if (state.shared_count == MAX_SHARED || state.shared_bytes > SHARED_BYTES_LIMIT)
        fault("declares", "more shared memory than every GPU has: 48 KiB, in 32 arrays", NULL,
              NULL);
    hr_shadow *shadow = calloc(bytes / HR_WORD + 1, sizeof *shadow);
    if (!shadow)
        fault("declares", "shared memory that the host has no room to check", NULL, NULL);
    state.shared[state.shared_count++] =
        (hr_region){.base = memory, .bytes = bytes, .kind = HR_MEMORY_DEVICE, .shadow = shadow};
}

static void forget_shared(void) {
    for (; state.shared_count > 0; state.shared_count--)
        free(state.shared[state.shared_count - 1].shadow);
    state.shared_bytes = 0;
}

/* A permutation of 0..count-1 that differs with `seed`: a stride that is prime to the count. */
static int64_t shuffled(int64_t turn, int64_t count, uint64_t seed) {
    __extension__ typedef unsigned __int128 wide;
    const uint64_t large_prime = 0xffffffffffffffc5U;
    return (int64_t)(((wide)turn * large_prime + seed * 0x9e3779b9U) % (uint64_t)count);
}

/* Code between phases counts as one more thread of the phase that follows: on a GPU no barrier
 * parts them. */
static int32_t on_next_thread(int32_t turn, int32_t threads) {
    if (turn >= threads) {
        state.phase_start = state.now += TICK;
        return state.thread = -1;
    }
    if (state.kernel->threads > 1)
        state.now += TICK;
    return state.thread = (int32_t)shuffled(turn, threads, state.phase_start);
}

static __attribute__((noinline)) void run_blocks(const hr_command *launch, hr_span_ *span) {
    state.stack_top = (uintptr_t)__builtin_frame_address(0);
    for (int64_t turn = 0; turn < launch->launch.span.end; turn++) {
        state.block = span->first = shuffled(turn, launch->launch.span.end, state.launch_start);
        span->end = span->first + 1;
        state.block_start = state.phase_start = state.now += TICK;
        state.thread = -1;
        state.kernel->host[HR_HOST_DEBUG_](launch->launch.args, span);
        forget_shared();
    }
}

hr_status hr_checker_run(const hr_command *launch) {
    static const hr_checker_ checker = {on_access, on_share, on_next_thread};
    static hr_span_ span;
    const uintptr_t args = (uintptr_t)launch->launch.args;
    span = launch->launch.span;
    span.checker = &checker;
    state.kernel = launch->launch.kernel;
    state.args = (range){args, args + state.kernel->args_bytes};
    state.span = (range){(uintptr_t)&span, (uintptr_t)(&span + 1)};
    state.launch_start = state.now += TICK;
    if (setjmp(state.escape) != 0) {
        forget_shared();
        return HR_ERROR_DEVICE;
    }
    run_blocks(launch, &span);
    return HR_OK;
}
