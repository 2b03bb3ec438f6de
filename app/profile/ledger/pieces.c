#include "profile/ledger/pieces.h"

#include <math.h>
#include <string.h>

/* Of the longest piece of work: any as long as this is steady, however far away. */
static const double main_share = 1.0 / 3;

void pieces_add_time(piece_list *all, double wall) {
    piece *now = &all->items[all->last];
    now->wall += wall;
    if (!all->at_work)
        return;
    now->working += wall;
    all->run += wall;
    for (int i = 0; i <= all->computes; i++)
        now->longest[i] = fmax(now->longest[i], all->run);
}

void pieces_turn(piece_list *all, bool at_work) {
    all->at_work = at_work;
    all->computes = false;
    all->run = 0;
}

static size_t shortest_pair(const piece_list *all) {
    const piece *items = all->items;
    size_t best = 0;
    for (size_t i = 1; i < all->last; i++)
        if (items[i].wall + items[i + 1].wall < items[best].wall + items[best + 1].wall)
            best = i;
    return best;
}

static void join_with_next(piece_list *all, size_t at, uint8_t new_piece[MAX_PIECES]) {
    piece *kept = &all->items[at];
    kept->wall += kept[1].wall;
    kept->working += kept[1].working;
    for (int i = 0; i < 2; i++)
        kept->longest[i] = fmax(kept->longest[i], kept[1].longest[i]);
    all->last--;
    memmove(kept + 1, kept + 2, (all->last - at) * sizeof *kept);
    for (size_t i = 0; i < MAX_PIECES; i++)
        new_piece[i] = (uint8_t)(new_piece[i] - (new_piece[i] > at));
}

bool pieces_cut(piece_list *all, int64_t time, bool at_work, uint8_t new_piece[MAX_PIECES]) {
    const bool full = all->last == MAX_PIECES - 1;
    for (size_t i = 0; full && i < MAX_PIECES; i++)
        new_piece[i] = (uint8_t)i;
    while (full && all->last >= MAX_PIECES / 2)
        join_with_next(all, shortest_pair(all), new_piece);
    all->items[++all->last] = (piece){.start = time};
    pieces_turn(all, at_work);
    return full;
}

/* The piece, from `edge` on by `step`, up to which work most outweighs what leads up to it. */
static size_t reach(const piece_list *all, size_t edge, int step) {
    double balance = 0, best = 0;
    for (int i = (int)edge + step; i >= 0 && i <= all->last; i += step) {
        balance += 2 * all->items[i].working - all->items[i].wall;
        if (balance > best) {
            best = balance;
            edge = (size_t)i;
        }
    }
    return edge;
}

static double longest_of(const piece_list *all, bool with_kernel) {
    double longest = 0;
    for (size_t i = 0; i <= all->last; i++)
        longest = fmax(longest, all->items[i].longest[with_kernel]);
    return longest;
}

/* Copies alone, however long, only load a program that has kernels. */
piece_span pieces_steady(const piece_list *all) {
    const bool with_kernel = longest_of(all, true) > 0;
    const double least = main_share * longest_of(all, with_kernel);
    piece_span core = {0, all->last};
    while (all->items[core.first].longest[with_kernel] < least)
        core.first++;
    while (all->items[core.last].longest[with_kernel] < least)
        core.last--;
    return (piece_span){reach(all, core.first, -1), reach(all, core.last, 1)};
}
