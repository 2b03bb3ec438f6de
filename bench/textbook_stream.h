#ifndef BENCH_TEXTBOOK_STREAM_H
#define BENCH_TEXTBOOK_STREAM_H

#include <headroom/kernel_abi.h>

enum { TEXTBOOK_THREADS = 1024 };

typedef struct textbook_args {
    double *a;
    const double *b, *c;
} textbook_args;

HR_DECLARE_MODULE(textbook_stream);

#endif
