/* One piece of a stream's work, and a list that keeps such pieces for later. */
#ifndef LIB_DEVICE_COMMAND_H
#define LIB_DEVICE_COMMAND_H

#include <headroom/device.h>

typedef enum hr_command_kind {
    HR_COMMAND_LAUNCH,
    HR_COMMAND_COPY,
    HR_COMMAND_FILL,
    HR_COMMAND_RECORD,
    HR_COMMAND_AFTER
} hr_command_kind;

typedef struct hr_command {
    hr_command_kind kind;
    union {
        struct {
            const hr_kernel *kernel;
            const void *args;
            hr_span_ span;
        } launch;
        struct {
            void *to;
            const void *from; /* copies */
            uint64_t bytes;
            uint8_t value; /* fills */
        } move;
        void *event; /* the back end's state of the event */
    };
} hr_command;

typedef struct hr_command_list {
    hr_command *items;
    size_t count, capacity;
} hr_command_list;

/* Keeps its own copy of a launch's arguments. */
hr_status hr_command_list_append(hr_command_list *list, const hr_command *command);

/* Frees everything, and leaves an empty list. */
void hr_command_list_clear(hr_command_list *list);

#endif
