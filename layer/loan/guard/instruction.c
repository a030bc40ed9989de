#include "loan/guard/instruction.h"

enum { WIDEST_SCALAR = 16, WIDEST_VECTOR = 64, MOST_PREFIXES = 4 };
static const uint64_t anywhere = UINT64_C(1) << 61;
enum { REX = 0x40, ESCAPE = 0x0f, VEX_3 = 0xc4, VEX_2 = 0xc5, EVEX = 0x62 };
enum { OPERAND_SIZE = 0x66, REPEAT = 0xf3, THREAD_SEGMENT = 0x64 };
enum map { MAP_PLAIN, MAP_0F, MAP_0F38, MAP_0F3A };

/* An instruction up to its opcode. */
struct opcode {
    enum map map;
    uint8_t byte;
    uint8_t high_register, high_index, high_base; /* 0 or 8 */
    bool is_vex, is_short, repeats, is_threads, has_mask;
    unsigned scale;      /* the likeliest for a displacement of one byte; 0 unless it is EVEX */
    const uint8_t *rest; /* the ModRM byte, if it has one */
};

static bool is_among(uint8_t byte, const char *bytes)
{
    while (*bytes && (uint8_t)*bytes != byte)
        bytes++;
    return *bytes;
}

static void read_vector_prefix(struct opcode *opcode, const uint8_t *code)
{
    bool is_long = code[0] != VEX_2;
    opcode->is_vex = true;
    opcode->map = is_long ? code[1] & 7 : MAP_0F;
    opcode->high_index = is_long && !(code[1] & 0x40) ? 8 : 0;
    opcode->high_base = is_long && !(code[1] & 0x20) ? 8 : 0;
    opcode->repeats = (code[1 + is_long] & 3) == 2;
    opcode->rest = code + (code[0] == EVEX ? 4 : 2 + is_long);
    if (code[0] == EVEX) {
        opcode->has_mask = code[3] & 7;
        opcode->scale = 16U << (code[3] >> 5 & 3);
    }
}

static struct opcode read_opcode(const uint8_t *code)
{
    struct opcode opcode = {0};
    for (int i = 0; i < MOST_PREFIXES && is_among(*code, "\x26\x2e\x36\x3e\x64\x66\xf0\xf2\xf3");
         i++, code++) {
        opcode.is_short |= *code == OPERAND_SIZE;
        opcode.repeats |= *code == REPEAT;
        opcode.is_threads |= *code == THREAD_SEGMENT;
    }
    if (*code == VEX_2 || *code == VEX_3 || *code == EVEX) {
        read_vector_prefix(&opcode, code);
    } else {
        uint8_t rex = (*code & 0xf0) == REX ? *code++ : 0;
        opcode.high_register = rex & 4 ? 8 : 0;
        opcode.high_index = rex & 2 ? 8 : 0;
        opcode.high_base = rex & 1 ? 8 : 0;
        if (*code == ESCAPE)
            opcode.map = code[1] == 0x38 ? MAP_0F38 : code[1] == 0x3a ? MAP_0F3A : MAP_0F;
        opcode.rest = code + (opcode.map > MAP_0F ? 2 : opcode.map);
    }
    opcode.byte = *opcode.rest++;
    return opcode;
}

/* The three bits with which ModRM goes on to say what some opcodes do. */
static unsigned variant(const struct opcode *opcode)
{
    return opcode->rest[0] >> 3 & 7;
}

/* Not so for lea, a prefetch or a long nop, which only name an address. */
static bool uses_memory(const struct opcode *opcode)
{
    uint8_t byte = opcode->byte;
    if (opcode->rest[0] >> 6 == 3)
        return false;
    if (opcode->map == MAP_PLAIN)
        return byte < 0x40 ? (byte & 7) < 4
                           : ((byte & 0xf0) == 0x80 && byte != 0x8d) || (byte & 0xf8) == 0xd8 ||
                                 is_among(byte, "\x63\x69\x6b\xc0\xc1\xc6\xc7\xd0\xd1\xd2\xd3\xf6"
                                                "\xf7\xfe\xff");
    return opcode->map != MAP_0F ||
           (byte >= 0x10 && (byte & 0xf8) != 0x18 && (byte & 0xf8) != 0x30 &&
            (byte & 0xf0) != 0x80 && (byte & 0xf8) != 0xc8 && byte != 0x77 && byte != 0xa2);
}

static size_t immediate_size(const struct opcode *opcode)
{
    uint8_t byte = opcode->byte;
    if (opcode->map != MAP_PLAIN)
        return opcode->map == MAP_0F3A ||
               (opcode->map == MAP_0F &&
                is_among(byte, "\x70\x71\x72\x73\xa4\xac\xba\xc2\xc4\xc6"));
    if (is_among(byte, "\x69\x81\xc7") || (byte == 0xf7 && variant(opcode) == 0))
        return opcode->is_short ? 2 : 4;
    return is_among(byte, "\x6b\x80\x83\xc0\xc1\xc6") || (byte == 0xf6 && variant(opcode) == 0);
}

/* `last` is the instruction's last byte. To save room, a compiler may store 0 by `and`, and -1 by
 * `or`. */
static bool is_store(const struct opcode *opcode, uint8_t last)
{
    enum { OR = 1, AND = 4, FLOATING_STORES = 0xce };
    uint8_t byte = opcode->byte;
    switch (opcode->map) {
    case MAP_PLAIN:
        if (byte == 0x83)
            return variant(opcode) == (last ? OR : AND) && (last == 0 || last == UINT8_MAX);
        return is_among(byte, "\x88\x89\x8c\x8f\xc6\xc7") ||
               ((byte & 0xf9) == 0xd9 && FLOATING_STORES >> variant(opcode) & 1);
    case MAP_0F:
        return is_among(byte, "\x11\x13\x17\x29\x2b\x7f\xc3\xd6\xe7") || (byte & 0xf0) == 0x90 ||
               (byte == 0x7e && !opcode->repeats);
    case MAP_0F38:
        return is_among(byte, "\x2e\x2f\x63\x8a\x8b\x8e\xf1") ||
               (opcode->scale && opcode->repeats && byte < 0x40);
    case MAP_0F3A:
        return is_among(byte, "\x14\x15\x16\x17\x19\x1b\x1d\x39\x3b");
    default:
        return byte == 0x11 || byte == 0x7e;
    }
}

/* A function's own frame is left by add, by leave, or by lea from %rbp. */
static bool may_switch_stacks(const struct opcode *opcode)
{
    enum { EXCHANGE = 0x87, MOVE_OUT = 0x89, MOVE_IN = 0x8b, LEA = 0x8d, EXCHANGE_RAX = 0x90 };
    enum { POP = 0x58 };
    uint8_t byte = opcode->byte;
    unsigned other = (opcode->rest[0] & 7) | opcode->high_base;
    bool is_register = (variant(opcode) | opcode->high_register) == RSP;
    bool is_other = opcode->rest[0] >> 6 == 3 && other == RSP;
    if (byte == POP + RSP || byte == EXCHANGE_RAX + RSP)
        return !opcode->high_base;
    return (is_register && (byte == MOVE_IN || byte == EXCHANGE)) ||
           (is_register && byte == LEA && other != RBP && other != RSP) ||
           (is_other && (byte == MOVE_OUT || byte == EXCHANGE));
}

static enum instruction_kind kind_of(const struct opcode *opcode)
{
    uint8_t byte = opcode->byte;
    if (opcode->map != MAP_PLAIN)
        return opcode->map == MAP_0F && (byte == 0x05 || byte == 0x34) ? INSTRUCTION_SYSTEM
                                                                       : INSTRUCTION_OTHER;
    if (is_among(byte, "\xa4\xa5\xa6\xa7\xaa\xab\xac\xad\xae\xaf"))
        return INSTRUCTION_STRING;
    if (byte == 0xe8 || (byte == 0xff && variant(opcode) == 2))
        return INSTRUCTION_CALL;
    if (byte == 0xff && variant(opcode) == 4)
        return INSTRUCTION_JUMP;
    if (may_switch_stacks(opcode))
        return INSTRUCTION_STACK_SWITCH;
    if (byte == 0xc2 || byte == 0xc3)
        return INSTRUCTION_RETURN;
    return is_among(byte, "\x9c\x9d\xcc\xcd\xcf\xf1") ? INSTRUCTION_SYSTEM : INSTRUCTION_OTHER;
}

static void read_operand(struct instruction *instruction, const struct opcode *opcode,
                         const uint8_t *code, const struct processor *processor)
{
    const uint8_t *next = opcode->rest;
    unsigned mode = *next >> 6, base = *next++ & 7;
    bool has_index = base == RSP;
    if (has_index) {
        unsigned index = (*next >> 3 & 7) | opcode->high_index;
        instruction->address = index == RSP ? 0 : processor->registers[index] << (*next >> 6);
        base = *next++ & 7;
    }
    bool has_base = mode != 0 || base != RBP;
    int32_t displacement = 0;
    if (mode == 1) {
        displacement = (int8_t)*next++ * (int32_t)(opcode->scale ? opcode->scale : 1);
        instruction->slack = opcode->scale ? (uint64_t)__builtin_abs(displacement) : 0;
    } else if (mode == 2 || !has_base) {
        __builtin_memcpy(&displacement, next, sizeof displacement);
        next += sizeof displacement;
    }
    instruction->length = (size_t)(next - code) + immediate_size(opcode);
    instruction->address += (uint64_t)(int64_t)displacement;
    if (has_base)
        instruction->address += processor->registers[base | opcode->high_base];
    else if (!has_index)
        instruction->address += processor->place + instruction->length;
    if (opcode->is_threads)
        instruction->address += (uintptr_t)__builtin_thread_pointer();
}

struct instruction instruction_decode(const uint8_t *code, const struct processor *processor)
{
    struct opcode opcode = read_opcode(code);
    struct instruction instruction = {.kind = kind_of(&opcode)};
    if (!uses_memory(&opcode))
        return instruction;
    read_operand(&instruction, &opcode, code, processor);
    instruction.reach = opcode.is_vex ? WIDEST_VECTOR : WIDEST_SCALAR;
    instruction.may_be_vector = opcode.map != MAP_PLAIN;
    bool is_third_map = opcode.is_vex && opcode.map == MAP_0F38;
    instruction.is_masked = opcode.has_mask || (is_third_map && !opcode.scale &&
                                                is_among(opcode.byte, "\x2c\x2d\x2e\x2f\x8c\x8e"));
    /* A gather or a scatter takes its addresses from a vector. */
    if (is_third_map && ((opcode.byte & 0xfc) == 0x90 || (opcode.byte & 0xfc) == 0xa0))
        instruction.address = instruction.slack = anywhere;
    if (instruction.length <= LONGEST_INSTRUCTION &&
        is_store(&opcode, code[instruction.length - 1]))
        instruction.kind = INSTRUCTION_STORE;
    return instruction;
}
