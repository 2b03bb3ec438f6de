#include "profile/unwind.h"

#include <dwarf.h>
#include <string.h>

typedef struct evaluation {
    const unwinder *frame;
    uint64_t frame_address;
    uint64_t values[8];
    size_t count;
} evaluation;

static bool load(const unwinder *frame, uint64_t address, uint64_t *value) {
    const uint64_t offset = address - frame->state.address;
    if (frame->bytes < sizeof *value || offset > frame->bytes - sizeof *value)
        return false;
    memcpy(value, frame->stack + offset, sizeof *value);
    return true;
}

static bool push(evaluation *sum, uint64_t value) {
    if (sum->count == sizeof sum->values / sizeof *sum->values)
        return false;
    sum->values[sum->count++] = value;
    return true;
}

static bool push_register(evaluation *sum, uint64_t number, uint64_t offset) {
    return number < STACK_REGISTERS && push(sum, sum->frame->state.registers[number] + offset);
}

static bool combine(uint8_t operation, uint64_t *left, uint64_t right) {
    if (operation == DW_OP_plus)
        *left += right;
    else if (operation == DW_OP_and)
        *left &= right;
    else if (operation == DW_OP_ge)
        *left = (int64_t)*left >= (int64_t)right;
    else if (operation == DW_OP_shl && right < 64)
        *left <<= right;
    else
        return false;
    return true;
}

/* Those that compilers and linkers use: for realigned stacks, signal frames and the PLT. */
static bool apply(evaluation *sum, const Dwarf_Op *step) {
    const uint8_t operation = step->atom;
    if (operation == DW_OP_call_frame_cfa)
        return push(sum, sum->frame_address);
    if (operation == DW_OP_bregx || operation == DW_OP_regx)
        return push_register(sum, step->number, operation == DW_OP_bregx ? step->number2 : 0);
    if (operation >= DW_OP_breg0 && operation <= DW_OP_breg31)
        return push_register(sum, operation - (unsigned)DW_OP_breg0, step->number);
    if (operation >= DW_OP_lit0 && operation <= DW_OP_lit31)
        return push(sum, operation - (unsigned)DW_OP_lit0);
    if (sum->count == 0)
        return false;
    uint64_t *top = &sum->values[sum->count - 1];
    if (operation == DW_OP_plus_uconst)
        return combine(DW_OP_plus, top, step->number);
    if (operation == DW_OP_deref)
        return load(sum->frame, *top, top);
    return operation == DW_OP_stack_value ||
           (--sum->count > 0 && combine(operation, top - 1, *top));
}

static bool evaluate(const unwinder *frame, uint64_t frame_address, const Dwarf_Op *steps,
                     size_t count, uint64_t *value) {
    evaluation sum = {.frame = frame, .frame_address = frame_address};
    for (size_t k = 0; k < count; k++)
        if (!apply(&sum, &steps[k]))
            return false;
    if (sum.count > 0)
        *value = sum.values[sum.count - 1];
    return sum.count > 0;
}

/* Leaves `value` as it is if the frame did not touch the register. */
static bool restore(const unwinder *frame, uint64_t frame_address, Dwarf_Frame *rules, int number,
                    uint64_t *value) {
    Dwarf_Op room[3], *steps = NULL;
    size_t count = 0;
    uint64_t found = 0;
    if (dwarf_frame_register(rules, number, room, &steps, &count) != 0)
        return false;
    if (count == 0)
        return steps == NULL;
    if (!evaluate(frame, frame_address, steps, count, &found))
        return false;
    if (steps[count - 1].atom != DW_OP_stack_value && steps[count - 1].atom != DW_OP_regx)
        return load(frame, found, value);
    *value = found;
    return true;
}

bool unwind_step(unwinder *at, Dwarf_Frame *rules) {
    bool interrupted = false;
    const int link = dwarf_frame_info(rules, NULL, NULL, &interrupted);
    Dwarf_Op *steps = NULL;
    size_t count = 0;
    uint64_t frame_address = 0;
    if (link < 0 || link >= STACK_REGISTERS || dwarf_frame_cfa(rules, &steps, &count) != 0 ||
        !evaluate(at, 0, steps, count, &frame_address) ||
        frame_address < at->state.registers[STACK_POINTER])
        return false;
    stack_header caller = at->state;
    for (int number = 0; number < STACK_REGISTERS; number++)
        if (!restore(at, frame_address, rules, number, &caller.registers[number]) && number == link)
            return false;
    caller.registers[STACK_POINTER] = frame_address;
    /* Above an address's own bits, AArch64 may keep a signature. */
    caller.pc = caller.registers[link] & ((UINT64_C(1) << 48) - 1);
    at->state = caller;
    at->returns_here = !interrupted;
    return true;
}
