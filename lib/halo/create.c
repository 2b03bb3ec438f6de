/* hr_halo_create: which transport a plan gets, and why. */
#include "core/sized.h"
#include "halo/fields.h"
#include "halo/plan.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define VARIABLE "HEADROOM_HALO_TRANSPORT"

enum { AUTO = -1 };

typedef struct wish {
    int transport;
    bool binding; /* from the options, and not the environment */
} wish;

__attribute__((format(printf, 2, 3))) static void append(char *reason, const char *format, ...) {
    const size_t used = strlen(reason);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(reason + used, HR_REASON_BYTES - used, format, arguments);
    va_end(arguments);
}

static hr_status read_wish(const hr_halo_options *given, wish *wanted) {
    hr_halo_options options;
    HR_TRY(hr_sized_read("hr_halo_options", given, 0, &options, sizeof options));
    *wanted = (wish){AUTO, options.transport && options.transport[0]};
    const char *name = wanted->binding ? options.transport : getenv(VARIABLE);
    if (!name || !name[0] || strcasecmp(name, "auto") == 0)
        return HR_OK;
    char names[HR_REASON_BYTES] = "";
    for (wanted->transport = 0; wanted->transport < HR_NAMED_TRANSPORTS; wanted->transport++) {
        if (strcasecmp(name, hr_transports[wanted->transport].name) == 0)
            return HR_OK;
        append(names, "%s, ", hr_transports[wanted->transport].name);
    }
    return HR_FAIL(HR_ERROR_ARGUMENT, "%s is '%.64s', which is none of %.128sauto",
                   wanted->binding ? "the transport" : VARIABLE, name, names);
}

static bool may_stream(const hr_order *order) {
    return order->layout.nearby && !order->layout.accelerated;
}

static const char *label_of(int transport) {
    return transport == HR_STREAMED_WINDOW ? "shared streaming" : hr_transports[transport].name;
}

/* Gives how many may run. Those for the other kind of device go unmentioned. */
static int enter_trials(const hr_order *order, hr_trial trials[HR_TRANSPORTS]) {
    int entered = 0;
    for (int t = HR_MPI; t < HR_PAGEABLE; t++) {
        if (t != HR_SHARED_WINDOW && (t == HR_MPI) == order->layout.accelerated)
            continue;
        trials[t].entered =
            hr_transport_check(t, order->pattern, order->device, &order->layout) == HR_OK;
        if (!trials[t].entered)
            snprintf(trials[t].failure, sizeof trials[t].failure, "%s", hr_error_message());
        entered += trials[t].entered;
    }
    trials[HR_STREAMED_WINDOW].entered = may_stream(order);
    return entered + may_stream(order);
}

/* Takes the fastest that is left out of the list. */
static int take_fastest(hr_trial trials[HR_TRANSPORTS]) {
    int best = AUTO;
    for (int t = 0; t < HR_TRANSPORTS; t++)
        if (trials[t].entered && (best == AUTO || trials[t].seconds < trials[best].seconds))
            best = t;
    if (best != AUTO)
        trials[best].entered = false;
    return best;
}

/* Gives the winner. */
static int judge(hr_trial trials[HR_TRANSPORTS], char *reason) {
    const int best = take_fastest(trials);
    const bool timed = best != AUTO && trials[best].seconds > 0;
    append(reason, timed ? "timed: " : best != AUTO ? "the only one here" : "no transport works");
    for (int t = best; timed && t != AUTO; t = take_fastest(trials))
        append(reason, "%s%s %.1f us", t == best ? "" : ", ", label_of(t), 1e6 * trials[t].seconds);
    for (int t = 0; t < HR_TRANSPORTS; t++)
        if (trials[t].failure[0])
            append(reason, "; not %s: %s", label_of(t), trials[t].failure);
    return best;
}

static hr_status build_fastest(const hr_order *order, char *reason, hr_halo **halo) {
    if (!order->layout.remote) {
        append(reason, "no neighbour is in another process");
        return hr_halo_build(order, &hr_transports[HR_DIRECT], halo);
    }
    hr_trial trials[HR_TRANSPORTS] = {{0}};
    if (enter_trials(order, trials) > 1)
        HR_TRY(hr_halo_time_transports(order, trials));
    const int best = judge(trials, reason);
    if (best == AUTO)
        return HR_FAIL(HR_ERROR_UNAVAILABLE, "%.500s", reason);
    return hr_halo_build(order, &hr_transports[best], halo);
}

/* Which stores suit a window depends on where the two cores are, so that is timed even so. */
static hr_status build_if_able(const hr_order *order, int transport, char *timings,
                               hr_halo **halo) {
    HR_TRY(hr_transport_check(transport, order->pattern, order->device, &order->layout));
    if (transport == HR_SHARED_WINDOW && may_stream(order)) {
        hr_trial trials[HR_TRANSPORTS] = {
            [HR_SHARED_WINDOW].entered = true, [HR_STREAMED_WINDOW].entered = true};
        HR_TRY(hr_halo_time_transports(order, trials));
        append(timings, "; ");
        transport = judge(trials, timings) == HR_STREAMED_WINDOW ? HR_STREAMED_WINDOW : transport;
    }
    return hr_halo_build(order, &hr_transports[transport], halo);
}

static hr_status build_wished(const hr_order *order, wish wanted, char *reason, hr_halo **halo) {
    if (wanted.transport == AUTO)
        return build_fastest(order, reason, halo);
    const char *name = hr_transports[wanted.transport].name;
    char timings[HR_REASON_BYTES] = "";
    const hr_status status = build_if_able(order, wanted.transport, timings, halo);
    if (status == HR_OK) {
        append(reason, "chosen by %s%s", wanted.binding ? "the plan's options" : VARIABLE, timings);
        return HR_OK;
    }
    if (wanted.binding || status != HR_ERROR_UNAVAILABLE)
        return HR_FAIL(status, "no %s transport: %s", name, hr_error_message());
    append(reason, VARIABLE " asks for %s, but %s; ", name, hr_error_message());
    return build_fastest(order, reason, halo);
}

static hr_status create(hr_order *order, wish wanted, hr_halo **halo) {
    char reason[HR_REASON_BYTES] = "";
    HR_TRY(hr_halo_compare_plans(order->pattern->comm));
    HR_TRY(hr_fields_compare(order->pattern, order->fields, order->count));
    const int64_t both = wanted.transport == AUTO ? AUTO : 2 * wanted.transport + wanted.binding;
    HR_TRY(hr_comm_same(order->pattern->comm, both, "the transport asked for, or in " VARIABLE));
    order->dense = order->count == 1 && order->fields->slabs == 1 &&
                   order->fields->cell_stride == order->fields->levels;
    HR_TRY(hr_layout_find(order->pattern, order->device, &order->layout));
    HR_TRY(build_wished(order, wanted, reason, halo));
    memcpy((*halo)->reason, reason, sizeof reason);
    return HR_OK;
}

hr_status hr_halo_create(const hr_pattern *pattern, hr_device *device, const hr_field *fields,
                         int32_t count, const hr_halo_options *options, hr_halo **halo) {
    HR_REQUIRE(pattern);
    hr_field *whole = NULL;
    wish wanted = {AUTO, false};
    hr_status status = halo ? read_wish(options, &wanted)
                            : HR_FAIL(HR_ERROR_ARGUMENT, "hr_halo_create: `halo` is NULL");
    if (status == HR_OK)
        status = hr_fields_read(pattern, fields, count, &whole);
    status = hr_comm_agree(pattern->comm, status);
    if (status == HR_OK)
        status = create(&(hr_order){pattern, device, whole, .count = count}, wanted, halo);
    free(whole);
    return status;
}
