/* What the files that run a process's life share. The parts need only process.h. */
#ifndef TRACE_CORE_INTERNAL_H
#define TRACE_CORE_INTERNAL_H

#include "process.h"

#include <dlfcn.h>
#include <string.h>

#define CALL_PARTS(hook)                                                                           \
    for (const trace_part *const *part_ = trace_parts; *part_; part_++)                            \
    (*part_)->hook ? (*part_)->hook() : (void)0

/* Sets a function pointer to the definition that ours hides. */
#define FIND_NEXT(pointer, name)                                                                   \
    memcpy((void *)&(pointer), &(void *){dlsym(RTLD_NEXT, name)}, sizeof(void *))

/* files.c. All but the first are async-signal-safe, and none is a cancellation point. */
bool session_join(void);
/* Makes this image's file and announces it. After a fork it takes the place of the parent's. */
spool_file *file_create(spool_file *inherited);
/* Sets space aside, so that touching those bytes of the file cannot raise SIGBUS. */
bool file_extend(size_t offset, size_t bytes);
/* Naps for the profiler's sake. False, and the process is on its own, if it has gone. */
bool profiler_wait(unsigned naps);

/* names.c */
void names_forked(void);
void names_send_all(void);

/* threads.c */
void thread_begin(void);

/* life.c. False if this is the child of a vfork, which shares our memory but not our fate. */
bool process_end(process_fate fate);
void process_resume(void);

#endif
