/* Made-up runs for the ledger, on a GPU with round figures. Times are microseconds. */
#ifndef TESTS_APP_PROFILE_STORY_H
#define TESTS_APP_PROFILE_STORY_H

#include "counts.h"
#include "profile/ledger.h"
#include "support/check.h"
#include "support/text.h"

enum { ACTORS = 4, UNITS = 100, FULL_GRID = 100000, MAIN_THREAD = 7, STREAM = 1, SIDE_STREAM = 2 };

#define MEMORY_ROOF 2e12
#define FP64_ROOF 1e13
#define PINNED_RATE 5e10
#define BASE_WATTS 100.0
#define JOULES_A_BYTE 1e-10
#define CPU_MEMORY_ROOF 1e11

typedef struct told_event {
    trace_event event;
    int actor;
} told_event;

typedef struct story {
    watch_request request;
    name_table names;
    pool memory;
    watched_process actors[ACTORS];
    int actor, actor_count;
    LIST_OF(told_event) events;
    uint32_t correlation, range;
    double end;
    uint64_t shuffle; /* a seed for the order of arrival; 0 is the order of telling */
    char *text;
    results *read;
} story;

/* A cmocka set-up and tear-down. The story starts with one process, which has the GPU. */
int story_begin(void **state);
int story_end(void **state);
#define STORY_TEST(name) cmocka_unit_test_setup_teardown(name, story_begin, story_end)

/* Makes the process the one that events come from. */
void story_cast(story *s, int actor, int rank, int ranks, bool has_gpu);
uint32_t story_name(story *s, const char *text);

/* Each gives the event, which may be changed until the next is told. */
trace_event *tell(story *s, event_kind kind, int type, double start, double length);
trace_event *tell_call(story *s, call_type type, const char *name, double start, double length);
trace_event *tell_sample(story *s, const char *function, double time, double period);
trace_event *tell_tally(story *s, span_type type, uint32_t name, double start, double length);
void tell_mpi(story *s, const char *function, double start, double length);
void tell_count(story *s, count_kind kind, double amount);

/* These belong to the last call. */
trace_event *tell_kernel(story *s, const char *name, uint32_t grid, double start, double length);
trace_event *tell_copy(story *s, copy_type type, uint64_t bytes, double start, double length);

/* A call of 2 us at `called`, and its kernel. */
trace_event *tell_launch(story *s, const char *name, uint32_t grid, double called, double start,
                         double length);

/* Runs the ledger, and reads its results back. It may be called again. */
void story_close(story *s);

/* The first record of that name with such a parameter, or any for NULL; NULL if there is none. */
const figure *story_find(const story *s, const char *name, const char *parameter);
const figure *story_record(const story *s, const char *name, const char *parameter);
double story_detail(const story *s, const char *name, const char *parameter, const char *key);

/* In microseconds: a record's value, and the losses of one cause, or of all for NULL. */
double story_time(const story *s, const char *name, const char *parameter);
double story_loss(const story *s, const char *cause);

#endif
