#include "stack/cfi.h"

#ifdef __x86_64__

#include <stdbool.h>
#include <stddef.h>
#include <string.h>

/* libgcc exports this, and has no header for it. */
struct eh_bases {
    void *text, *data, *function;
};
const uint8_t *_Unwind_Find_FDE(void *address, struct eh_bases *bases);

enum { RBP = 6, RSP = 7, RETURN_ADDRESS = 16, MOST_REMEMBERED = 8, FARTHEST_SAVE = 63 * 8 };

/* DWARF 5, sections 6.4.2 and 7.24. The first three carry an operand in their low six bits. */
enum {
    CFA_ADVANCE_LOC = 0x40,
    CFA_OFFSET = 0x80,
    CFA_RESTORE = 0xc0,
    CFA_NOP = 0x00,
    CFA_ADVANCE_LOC1 = 0x02,
    CFA_ADVANCE_LOC2,
    CFA_ADVANCE_LOC4,
    CFA_UNDEFINED = 0x07,
    CFA_REMEMBER_STATE = 0x0a,
    CFA_RESTORE_STATE,
    CFA_DEF_CFA,
    CFA_DEF_CFA_REGISTER,
    CFA_DEF_CFA_OFFSET,
    CFA_DEF_CFA_EXPRESSION,
    CFA_EXPRESSION,
    CFA_GNU_ARGS_SIZE = 0x2e,
    OP_DEREF = 0x06,
    OP_BREG_RBP = 0x70 + RBP
};

struct rule {
    enum { UNCHANGED, UNDEFINED, AT_OFFSET, AT_BP, ELSEWHERE } place;
    int64_t offset;
};

struct row {
    enum step_kind kind;
    int64_t offset;
    struct rule bp, return_address;
};

struct machine {
    const uint8_t *at;
    uint64_t location, target, code_factor;
    int64_t data_factor;
    struct row row, initial, remembered[MOST_REMEMBERED];
    size_t depth;
};

static uint64_t read_fixed(struct machine *machine, size_t size)
{
    uint64_t value = 0;
    memcpy(&value, machine->at, size);
    machine->at += size;
    return value;
}

static int64_t read_leb128(struct machine *machine, bool is_signed)
{
    uint64_t value = 0;
    unsigned shift = 0;
    uint8_t byte;
    do {
        byte = *machine->at++;
        value |= (uint64_t)(byte & 0x7f) << (shift & 63);
        shift += 7;
    } while (byte & 0x80);
    if (is_signed && shift < 64 && (byte & 0x40))
        value |= UINT64_MAX << shift;
    return (int64_t)value;
}

/* Of a pointer in one of .eh_frame's fixed-size encodings; 0 for the others. */
static size_t pointer_size(uint8_t encoding)
{
    static const size_t sizes[8] = {8, 0, 2, 4, 8};
    return sizes[encoding & 7];
}

static void set_rule(struct machine *machine, int64_t column, struct rule rule)
{
    if (column == RBP)
        machine->row.bp = rule;
    else if (column == RETURN_ADDRESS)
        machine->row.return_address = rule;
    else if (column == RSP)
        machine->row.kind = STEP_HARD;
}

static void set_base(struct machine *machine)
{
    int64_t column = read_leb128(machine, false);
    machine->row.kind = column == RSP ? STEP_FROM_SP : column == RBP ? STEP_FROM_BP : STEP_HARD;
}

/* Whether the expression is rbp plus an offset, followed by `derefs` loads. */
static bool read_bp_expression(struct machine *machine, size_t derefs, int64_t *offset)
{
    int64_t size = read_leb128(machine, false);
    const uint8_t *end = machine->at + size;
    bool matches = size >= 2 && *machine->at++ == OP_BREG_RBP;
    if (matches) {
        *offset = read_leb128(machine, true);
        matches = machine->at + derefs == end && (!derefs || *machine->at == OP_DEREF);
    }
    machine->at = end;
    return matches;
}

static bool run_extended(struct machine *machine, uint8_t operation)
{
    struct row *row = &machine->row;
    switch (operation) {
    case CFA_NOP:
        return true;
    case CFA_ADVANCE_LOC1:
    case CFA_ADVANCE_LOC2:
    case CFA_ADVANCE_LOC4:
        machine->location +=
            read_fixed(machine, (size_t)1 << (operation - CFA_ADVANCE_LOC1)) * machine->code_factor;
        return true;
    case CFA_UNDEFINED:
        set_rule(machine, read_leb128(machine, false), (struct rule){UNDEFINED, 0});
        return true;
    case CFA_REMEMBER_STATE:
        if (machine->depth == MOST_REMEMBERED)
            return false;
        machine->remembered[machine->depth++] = *row;
        return true;
    case CFA_RESTORE_STATE:
        if (!machine->depth)
            return false;
        *row = machine->remembered[--machine->depth];
        return true;
    case CFA_DEF_CFA:
        set_base(machine);
        row->offset = read_leb128(machine, false);
        return true;
    case CFA_DEF_CFA_REGISTER:
        if (row->kind == STEP_REALIGNED)
            return false;
        set_base(machine);
        return true;
    case CFA_DEF_CFA_OFFSET:
        row->offset = read_leb128(machine, false);
        return row->kind != STEP_REALIGNED;
    case CFA_DEF_CFA_EXPRESSION:
        row->kind = STEP_REALIGNED;
        return read_bp_expression(machine, 1, &row->offset);
    case CFA_EXPRESSION: {
        int64_t column = read_leb128(machine, false), offset = 0;
        bool at_bp = read_bp_expression(machine, 0, &offset) && offset == 0;
        set_rule(machine, column, (struct rule){at_bp ? AT_BP : ELSEWHERE, 0});
        return true;
    }
    case CFA_GNU_ARGS_SIZE:
        read_leb128(machine, false);
        return true;
    default:
        return false;
    }
}

/* Runs instructions up to the target's row. False if one is beyond this reader. */
static bool run(struct machine *machine, const uint8_t *end)
{
    while (machine->at < end && machine->location <= machine->target) {
        uint8_t operation = *machine->at++, operand = operation & 0x3f;
        switch (operation & 0xc0) {
        case CFA_ADVANCE_LOC:
            machine->location += operand * machine->code_factor;
            break;
        case CFA_OFFSET:
            set_rule(machine, operand,
                     (struct rule){AT_OFFSET, read_leb128(machine, false) * machine->data_factor});
            break;
        case CFA_RESTORE:
            set_rule(machine, operand,
                     operand == RBP ? machine->initial.bp : machine->initial.return_address);
            break;
        default:
            if (!run_extended(machine, operation))
                return false;
        }
    }
    return true;
}

/* Gives the size of the addresses in its FDEs, or 0 for an augmentation that needs libgcc, such as
 * that of a signal frame. */
static size_t read_augmentation(struct machine *machine, const char *letters)
{
    if (*letters != 'z')
        return 0;
    int64_t size = read_leb128(machine, false);
    const uint8_t *end = machine->at + size;
    size_t address_size = 8;
    while (*++letters) {
        if (!strchr("RPL", *letters))
            return 0;
        size_t encoded_size = pointer_size(*machine->at++);
        if (*letters == 'R')
            address_size = encoded_size;
        if (*letters == 'P' && !encoded_size)
            return 0;
        if (*letters == 'P')
            machine->at += encoded_size;
    }
    machine->at = end;
    return address_size;
}

static size_t run_common_entry(struct machine *machine)
{
    uint64_t length = read_fixed(machine, 4);
    const uint8_t *end = machine->at + length;
    machine->at += 4;
    if (length == UINT32_MAX || *machine->at++ > 3)
        return 0;
    const char *letters = (const char *)machine->at;
    machine->at += strlen(letters) + 1;
    machine->code_factor = (uint64_t)read_leb128(machine, false);
    machine->data_factor = read_leb128(machine, true);
    if (*machine->at++ != RETURN_ADDRESS)
        return 0;
    size_t address_size = read_augmentation(machine, letters);
    if (!address_size || !run(machine, end))
        return 0;
    machine->initial = machine->row;
    return address_size;
}

static bool run_frame_entry(struct machine *machine)
{
    uint64_t length = read_fixed(machine, 4);
    const uint8_t *body = machine->at;
    if (length == UINT32_MAX)
        return false;
    uint64_t distance = read_fixed(machine, 4);
    machine->at = body - distance;
    size_t address_size = run_common_entry(machine);
    if (!address_size)
        return false;
    machine->at = body + 4 + 2 * address_size;
    int64_t augmentation_size = read_leb128(machine, false);
    machine->at += augmentation_size;
    return run(machine, body + length);
}

static struct step reduce(const struct row *row)
{
    if (row->return_address.place == UNDEFINED)
        return (struct step){.kind = STEP_LAST};
    struct step step = {.offset = (int32_t)row->offset, .kind = row->kind & 7};
    bool fits = step.offset == row->offset && row->return_address.place == AT_OFFSET &&
                row->return_address.offset == -8;
    if (row->kind == STEP_REALIGNED) {
        fits &= row->bp.place == AT_BP;
    } else if (row->bp.place != UNCHANGED) {
        fits &= row->bp.place == AT_OFFSET && row->bp.offset < 0 &&
                row->bp.offset >= -FARTHEST_SAVE && row->bp.offset % 8 == 0;
        step.saved_bp = (uint64_t)(-row->bp.offset / 8) & 63;
    }
    return fits ? step : (struct step){.kind = STEP_HARD};
}

struct step cfi_step(uint64_t return_address)
{
    /* A call that does not return can be the last instruction of its function. */
    struct machine machine = {.target = return_address - 1};
    struct eh_bases bases;
    machine.at = _Unwind_Find_FDE((void *)machine.target, &bases);
    if (!machine.at)
        return (struct step){.kind = STEP_LAST};
    machine.location = (uintptr_t)bases.function;
    return run_frame_entry(&machine) ? reduce(&machine.row) : (struct step){.kind = STEP_HARD};
}

#else

struct step cfi_step(uint64_t return_address)
{
    (void)return_address;
    return (struct step){.kind = STEP_HARD};
}

#endif
