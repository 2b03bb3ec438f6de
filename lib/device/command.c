#include "device/command.h"

#include "core/error.h"

#include <stdlib.h>
#include <string.h>

hr_status hr_command_list_append(hr_command_list *list, const hr_command *command) {
    if (list->count == list->capacity) {
        const size_t capacity = 2 * list->capacity + 16;
        hr_command *items = reallocarray(list->items, capacity, sizeof *items);
        if (!items)
            return HR_OUT_OF_MEMORY();
        list->items = items;
        list->capacity = capacity;
    }
    hr_command *kept = &list->items[list->count];
    *kept = *command;
    if (command->kind == HR_COMMAND_LAUNCH) {
        const size_t bytes = command->launch.kernel->args_bytes;
        void *args = malloc(bytes);
        if (!args)
            return HR_OUT_OF_MEMORY();
        kept->launch.args = memcpy(args, command->launch.args, bytes);
    }
    list->count++;
    return HR_OK;
}

void hr_command_list_clear(hr_command_list *list) {
    for (size_t i = 0; i < list->count; i++)
        if (list->items[i].kind == HR_COMMAND_LAUNCH)
            free((void *)list->items[i].launch.args);
    free(list->items);
    *list = (hr_command_list){0};
}
