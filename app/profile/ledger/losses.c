/* Gathers the steady state's claims, adds those that need the whole run, and writes the ones that
 * are worth telling. */
#include "analysis/wording.h"
#include "profile/ledger/page.h"
#include "profile/own_code.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Work is far under its roof below this share, and is taken to be able to reach the next two. */
static const double far_under = 0.5, of_measured_roof = 0.9, of_nominal_roof = 0.8;

/* In less time than this, one hiccup would be a large share. */
enum { SHORTEST_STEADY_STATE = 1000000 };

/* What the driver adds to each migration of pages by recording it. Mending cannot save that. */
enum { MIGRATION_TRACING_COST = 4000 };

static double sampled(const page *p, phase when, sample_source source) {
    double time = 0;
    EACH_ACCOUNT(row, &p->b->moments, OF_IDLE_SAMPLE) {
        time += row->key.piece == when && row->key.type == source ? row->time : 0;
    }
    return time;
}

/* 0 if there are no samples. */
static double sample_period(const page *p) {
    double time = 0, count = 0;
    EACH_ACCOUNT(row, &p->b->totals, OF_FUNCTION) {
        time += row->time;
        count += (double)row->count;
    }
    return time / fmax(count, 1);
}

/* The idle time is exact, and its thread's samples only divide it. Where they fall short by more
 * than chance, the thread was not running: it waited for another thread, or else slept. */
static idle_split split_idle(const page *p, phase when, double period) {
    const double idle = page_clock(p, when, CLOCK_IDLE_IN_HOST, 0);
    const double own = sampled(p, when, OWN_THREAD) + sampled(p, when, UNDER_MPI) +
                       sampled(p, when, UNDER_PROFILER);
    if (period == 0 || idle - own <= 2 * sqrt(idle * period))
        return own > 0 ? (idle_split){.own = idle / own} : (idle_split){.unknown = idle};
    const double others = sampled(p, when, OTHER_THREAD), taken = fmin(others, idle - own);
    return (idle_split){1, others > 0 ? taken / others : 0, idle - own - taken, 0};
}

void gather_idle(page *p) {
    for (phase when = STARTUP; when < PHASES; when++)
        p->idle[when] = split_idle(p, when, sample_period(p));
}

double idle_in_mpi(const page *p, phase when) {
    return page_clock(p, when, CLOCK_IDLE_IN_MPI, 0) +
           p->idle[when].own * sampled(p, when, UNDER_MPI);
}

bool page_lacks_order(const page *p) {
    return p->b->missing.late_time > LEAST_CAUSE_SHARE * p->wall[STEADY];
}

static account *loss_of(accounts *losses, loss_cause cause, uint8_t device, uint32_t subject,
                        uint64_t detail) {
    return account_of(losses, (row_key){OF_LOSS, (uint8_t)cause, device, 0, subject, detail});
}

static void add_host_losses(const page *p, accounts *losses) {
    const idle_split *idle = &p->idle[STEADY];
    EACH_ACCOUNT(row, &p->b->moments, OF_IDLE_SAMPLE) {
        if (row->key.piece == STEADY && row->key.type <= OTHER_THREAD)
            loss_of(losses, LOSS_HOST, ON_HOST, row->key.name, 0)->saved +=
                row->time * (row->key.type == OWN_THREAD ? idle->own : idle->others);
    }
    loss_of(losses, LOSS_HOST, ON_HOST, 0, 0)->saved += idle->unknown;
    loss_of(losses, LOSS_HOST, ON_HOST, 0, NOT_RUNNING)->saved += idle->not_running;
}

static bool gpu_went_untraced(const page *p) {
    EACH_ACCOUNT(row, &p->b->totals, OF_NOTICE) {
        if (row->key.type == NOTICE_NO_GPU_TRACE)
            return true;
    }
    return !p->b->worked && p->b->missing.launches + p->b->missing.graph_launches > 0;
}

static void add_unported(const page *p, accounts *losses) {
    double all = 0;
    EACH_ACCOUNT(row, &p->b->moments, OF_WALL_SAMPLE) {
        all += row->key.piece == STEADY ? row->time : 0;
    }
    EACH_ACCOUNT(row, &p->b->moments, OF_WALL_SAMPLE) {
        if (row->key.piece == STEADY && row->key.name)
            loss_of(losses, page_has_gpu(p) ? LOSS_HOST : LOSS_UNPORTED, ON_HOST, row->key.name, 0)
                ->saved += row->time * fmin(p->wall[STEADY] / all, 1);
    }
}

double reachable_share(const roof_fit *fit) {
    return same_text(fit->nearest.kind, "measured") ? of_measured_roof : of_nominal_roof;
}

/* `time` is what other losses have left, and `at_roof` what the work needs at its roof. */
static void add_roof_loss(accounts *losses, row_key key, const roof_fit *fit, double time,
                          double at_roof) {
    const double least = at_roof * fmax(fit->least, fit->unknown_least) / fit->least;
    if (least < far_under * time)
        loss_of(losses, LOSS_ROOF, key.device, key.name, key.type)->saved =
            time - least / reachable_share(fit);
}

/* More blocks cannot take a kernel past its roof either. */
static void add_kernel_roof(const page *p, accounts *losses, const account *critical) {
    const kernel_facts *kernel = facts_of_kernel(p, critical->key);
    const row_key key = {OF_KERNEL, .device = critical->key.device, .name = critical->key.name};
    const roof_fit fit = kernel->covered_time > 0 ? fit_kernel(p, kernel) : (roof_fit){0};
    if (fit.least == 0 || critical->marked > 0)
        return;
    const double share = 1e9 * fit.least * kernel->covered / kernel->covered_time;
    const double covered =
        kernel->covered_time / (account_find(&p->b->totals, key)->time + kernel->replayed_time);
    account *lacking = loss_of(losses, LOSS_PARALLELISM, key.device, key.name, 0);
    lacking->saved = fmin(lacking->saved, critical->time * fmax(1 - share * covered, 0));
    if (kernel->covered_time / kernel->covered >= SMALL_KERNEL)
        add_roof_loss(losses, key, &fit, covered * (critical->time - critical->part_time),
                      covered * critical->time * share);
}

/* Only the innermost region that declares work is blamed, and only where no other loss may claim
 * the same time: on a stream if no kernel was counted, and on the host if no GPU worked. */
static void add_range_roof(const page *p, accounts *losses, const account *range) {
    const uint32_t name = range->key.name;
    const double wall = range_wall_time(p, range);
    const roof_fit fit = wall > 0 ? fit_range(p, range) : (roof_fit){0};
    if (fit.least == 0 || range_within(p, OF_DECLARED, name)->count > 0)
        return;
    const account *critical = range_within(p, OF_CRITICAL_RANGE, name);
    const double launched = range_within(p, OF_LAUNCHED, name)->time,
                 steady = fmin(wall, p->wall[STEADY]);
    if (range->key.type == SPAN_STREAM_REGION && p->b->readings.count == 0 && launched > 0)
        add_roof_loss(losses, range->key, &fit, critical->part_time,
                      1e9 * fit.least * critical->time / launched);
    else if (range->key.type == SPAN_REGION && !page_has_gpu(p))
        add_roof_loss(losses, range->key, &fit, steady, 1e9 * fit.least * steady / wall);
}

static uint8_t first_gpu(const page *p) {
    uint8_t device = 0;
    while (device < MAX_TRACED_DEVICES && !p->b->gpus[device].present)
        device++;
    return device < MAX_TRACED_DEVICES ? device : ON_HOST;
}

/* Small kernels are one loss, under the name of the one that lost most. Fills have none. */
static void add_launches(const page *p, accounts *losses) {
    account all = {0};
    const account *worst = NULL;
    EACH_ACCOUNT(row, &p->b->moments, OF_LOSS) {
        if (row->key.piece != STEADY || row->key.type != LOSS_LAUNCHES)
            continue;
        if (!worst || (row->key.name && (!worst->key.name || row->saved > worst->saved)))
            worst = row;
        account_sum(&all, row);
        all.part_count++;
    }
    if (!worst)
        return;
    account *loss = loss_of(losses, LOSS_LAUNCHES, worst->key.device, worst->key.name, 0);
    account_sum(loss, &all);
    loss->site = worst->site;
    loss->range = worst->range;
}

/* Copies can hide only behind as much time as kernels take. */
static void add_claim(const page *p, accounts *losses, const account *row) {
    const loss_cause cause = row->key.type;
    const bool of_host = cause == LOSS_WAITS || cause == LOSS_ALLOCATIONS;
    const bool of_any_gpu = cause == LOSS_OVERLAP || cause == LOSS_PAGING;
    account *loss = loss_of(losses, cause,
                            of_host      ? ON_HOST
                            : of_any_gpu ? first_gpu(p)
                                         : row->key.device,
                            row->key.name, 0);
    account_sum(loss, row);
    loss->site = row->site;
    loss->range = row->range;
    if (cause == LOSS_PAGING)
        loss->saved -= fmin((double)loss->count * MIGRATION_TRACING_COST, loss->saved / 2);
    if (cause != LOSS_OVERLAP)
        return;
    double kernels = 0;
    for (uint8_t device = 0; device < (uint8_t)MAX_TRACED_DEVICES; device++)
        kernels = fmax(kernels, page_clock(p, STEADY, CLOCK_KERNELS, device));
    loss->saved = fmin(loss->saved, kernels);
}

static void gather_losses(const page *p, accounts *losses) {
    EACH_ACCOUNT(row, &p->b->moments, OF_LOSS) {
        if (row->key.piece == STEADY && row->key.type < LOSS_CAUSES &&
            row->key.type != LOSS_LAUNCHES)
            add_claim(p, losses, row);
    }
    add_launches(p, losses);
    EACH_ACCOUNT(row, &p->b->moments, OF_CRITICAL) {
        if (row->key.piece == STEADY)
            add_kernel_roof(p, losses, row);
    }
    EACH_ACCOUNT(row, &p->b->totals, OF_RANGE) {
        add_range_roof(p, losses, row);
    }
    (p->b->worked ? add_host_losses : add_unported)(p, losses);
}

static bool is_python_file(const char *module) {
    return module && (strncmp(module, "python", 6) == 0 || strncmp(module, "libpython", 9) == 0);
}

/* Was it sampled with no function of the user's above it? Gives its file if so. */
static const char *ownerless_module(const page *p, const account *loss) {
    const account *function =
        account_find(&p->b->totals, (row_key){OF_FUNCTION, .name = loss->key.name});
    const bool is_function = loss->key.type == LOSS_HOST || loss->key.type == LOSS_UNPORTED;
    return is_function && loss->key.name && function->part_time == 0
               ? page_text(p, (uint32_t)function->marked)
               : NULL;
}

/* The user can do nothing with the name of an interpreter's or the system's function, or with an
 * address. A library's routine that is large by itself, such as a sort, does say something. */
static bool says_nothing(const page *p, const account *loss) {
    const char *module = ownerless_module(p, loss);
    return module && (is_python_file(module) || is_system_file(module) ||
                      strstr(page_name(p, loss->key.name), "+0x") ||
                      loss->saved < LEAST_CAUSE_SHARE * p->wall[STEADY]);
}

/* Such functions, and those too small to list, still leave the GPU idle together. */
static void sum_small_functions(const page *p, accounts *losses) {
    const loss_cause cause = page_has_gpu(p) ? LOSS_HOST : LOSS_UNPORTED;
    double nameless = 0, in_python = 0, small = 0;
    EACH_ROW(account, loss, &losses->rows) {
        if (says_nothing(p, loss)) {
            nameless += loss->saved;
            in_python += is_python_file(ownerless_module(p, loss)) ? loss->saved : 0;
            loss->saved = 0;
        } else if (loss->key.type == LOSS_HOST &&
                   loss->saved < LEAST_SUBJECT_SHARE * p->wall[STEADY]) {
            small += loss->saved;
            loss->saved = 0;
        }
    }
    loss_of(losses, cause, ON_HOST, 0, in_python > 0.1 * nameless ? IN_PYTHON : 0)->saved +=
        nameless;
    loss_of(losses, LOSS_HOST, ON_HOST, 0, 0)->saved += small;
}

static int by_saving(const void *left, const void *right) {
    const account *a = left, *b = right;
    if (a->saved != b->saved)
        return a->saved < b->saved ? 1 : -1;
    return memcmp(&a->key, &b->key, sizeof a->key);
}

/* A cause that matters is told by its largest subject at least. */
static void tell_losses(page *p, accounts *losses) {
    double of_cause[LOSS_CAUSES] = {0};
    bool told[LOSS_CAUSES] = {0};
    qsort(losses->rows.rows, losses->rows.count, sizeof(account), by_saving);
    EACH_ROW(const account, loss, &losses->rows) {
        of_cause[loss->key.type] += loss->saved;
    }
    EACH_ROW(const account, loss, &losses->rows) {
        const loss_cause cause = loss->key.type;
        if (of_cause[cause] < LEAST_CAUSE_SHARE * p->wall[STEADY] ||
            (told[cause] && loss->saved < LEAST_SUBJECT_SHARE * p->wall[STEADY]))
            continue;
        told[cause] = true;
        write_loss(p, loss, of_cause[cause]);
    }
}

static bool was_only_counted(const page *p) {
    EACH_ACCOUNT(row, &p->b->moments, OF_KERNEL) {
        return false;
    }
    return p->b->readings.count > 0;
}

static const char *why_no_verdict(const page *p) {
    if (gpu_went_untraced(p))
        return "the GPU's work was not recorded";
    if (was_only_counted(p))
        return "every launch was taken up by reading counters";
    if (book_is_all_steady(p->b) && p->wall[STEADY] == 0)
        return "no part of the run fell within --delay or --range";
    if (p->wall[STEADY] < SHORTEST_STEADY_STATE)
        return "under a millisecond of steady state was recorded";
    return page_lacks_order(p) ? "much of the GPU's work was reported too late to be placed in time"
                               : NULL;
}

void write_losses(page *p) {
    if (why_no_verdict(p)) {
        page_skip(p, ON_HOST, &(record){.name = "profile.loss", .unit = "s"}, why_no_verdict(p));
        return;
    }
    accounts losses = {.rows = TABLE_OF(account, SIZE_MAX, NULL)};
    gather_losses(p, &losses);
    sum_small_functions(p, &losses);
    if (losses.rows.count > 0)
        tell_losses(p, &losses);
    table_destroy(&losses.rows);
}
