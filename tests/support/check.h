/* cmocka, with the headers that it needs first, and assertions that print the cause. */
#ifndef TESTS_SUPPORT_CHECK_H
#define TESTS_SUPPORT_CHECK_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <headroom/status.h>
#include <math.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

enum { EXIT_SKIPPED = 77 };

/* abort() is never reached; it tells static analysis that a failure does not return. */
#define require(condition, ...)                                                                    \
    do {                                                                                           \
        if (!(condition)) {                                                                        \
            fail_msg(__VA_ARGS__);                                                                 \
            abort();                                                                               \
        }                                                                                          \
    } while (0)

#define assert_hr(call) require((call) == HR_OK, "%s: %s", #call, hr_error_message())
/* For the program's functions; needs support/outcome.h. */
#define assert_ok(call) require((call) == OUTCOME_OK, "%s: %s", #call, failure_message())

#define assert_contains(text, part)                                                                \
    require(strstr(text, part) != NULL, "\"%s\" lacks \"%s\"", text, part)

#define assert_near(got, want, tolerance)                                                          \
    require(fabs((double)(got) - (double)(want)) <= (tolerance), "%s is %.17g, not %.17g", #got,   \
            (double)(got), (double)(want))

#endif
