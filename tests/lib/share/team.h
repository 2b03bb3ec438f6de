/* A share of several devices, opened for one test. */
#ifndef TESTS_LIB_SHARE_TEAM_H
#define TESTS_LIB_SHARE_TEAM_H

#include "support/check.h"

#include <headroom/share.h>

enum { MOST_IN_A_TEAM = 5 };

typedef struct team {
    int32_t count;
    hr_device *devices[MOST_IN_A_TEAM];
    hr_stream *streams[MOST_IN_A_TEAM];
    hr_share *share;
} team;

/* A letter for each device: c is `cpu`, d is `debug`, and any other is `name`. */
static inline team team_open(const char *letters, const char *name) {
    team t = {.count = (int32_t)strlen(letters)};
    for (int32_t d = 0; d < t.count; d++) {
        const char *own = letters[d] == 'c' ? "cpu" : letters[d] == 'd' ? "debug" : name;
        assert_hr(hr_device_open(own, NULL, &t.devices[d]));
        assert_hr(hr_stream_create(t.devices[d], &t.streams[d]));
    }
    assert_hr(hr_share_create(t.streams, t.count, &t.share));
    return t;
}

static inline void team_close(team *t) {
    hr_share_destroy(t->share);
    for (int32_t d = 0; d < t->count; d++) {
        hr_stream_destroy(t->streams[d]);
        hr_device_close(t->devices[d]);
    }
}

static inline hr_share_info team_info(const team *t, int32_t device) {
    hr_share_info info = {.size = sizeof info};
    assert_hr(hr_share_describe(t->share, device, &info));
    return info;
}

#endif
