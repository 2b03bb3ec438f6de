/* The run, cut into pieces wherever the GPU meets something new, and which of them are steady. */
#ifndef APP_PROFILE_LEDGER_PIECES_H
#define APP_PROFILE_LEDGER_PIECES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { MAX_PIECES = 128 };

typedef enum phase { STARTUP, STEADY, FINISH, PHASES } phase;

typedef struct piece {
    int64_t start;
    double wall;       /* nanoseconds, without those outside the window or the profiler's */
    double working;    /* the part in pieces of work */
    double longest[2]; /* of those: any, and one with a kernel */
} piece;

/* Zeroed, it is one piece that leads up to work. */
typedef struct piece_list {
    piece items[MAX_PIECES];
    uint8_t last;
    bool at_work;  /* the last piece is one of work, and not one that leads up to it */
    bool computes; /* a kernel has run since the last cut */
    double run;    /* the work since the last cut */
} piece_list;

void pieces_add_time(piece_list *all, double wall);

/* Starts another piece. True if short neighbours were joined to make room, and `new_piece` then
 * says where each went. */
bool pieces_cut(piece_list *all, int64_t time, bool at_work, uint8_t new_piece[MAX_PIECES]);

/* Begins work, or what leads up to it, within the last piece. */
void pieces_turn(piece_list *all, bool at_work);

typedef struct piece_span {
    size_t first, last;
} piece_span;

piece_span pieces_steady(const piece_list *all);

#endif
