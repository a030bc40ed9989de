#include "unit.h"

#include "loan/guard/instruction.h"

#include <string.h>

/* Register n holds 0x1000 << n. */
enum { PLACE = 0x400000 };
#define AT(number) (UINT64_C(0x1000) << (number))

static struct instruction decode(const char *bytes, size_t size)
{
    uint8_t code[LONGEST_INSTRUCTION] = {0};
    memcpy(code, bytes, size);
    struct processor processor = {.place = PLACE};
    for (size_t i = 0; i < REGISTERS; i++)
        processor.registers[i] = AT(i);
    return instruction_decode(code, &processor);
}

#define DECODE(bytes) decode(bytes, sizeof(bytes) - 1)

#define ASSERT_OPERAND(bytes, expected_kind, expected_address)     \
    do {                                                           \
        assert_int_equal(DECODE(bytes).kind, expected_kind);       \
        assert_int_equal(DECODE(bytes).length, sizeof(bytes) - 1); \
        assert_int_equal(DECODE(bytes).address, expected_address); \
    } while (0)

static void loads_and_changes(void **state)
{
    (void)state;
    /* movzbl (%rax), %eax;  add -4(%rbp), %eax;  incl 8(%r12,%r9,4);  cmpl $1, 16(%rip) */
    ASSERT_OPERAND("\x0f\xb6\x00", INSTRUCTION_OTHER, AT(RAX));
    ASSERT_OPERAND("\x03\x45\xfc", INSTRUCTION_OTHER, AT(RBP) - 4);
    ASSERT_OPERAND("\x43\xff\x44\x8c\x08", INSTRUCTION_OTHER, AT(12) + 4 * AT(R9) + 8);
    ASSERT_OPERAND("\x83\x3d\x10\0\0\0\x01", INSTRUCTION_OTHER, PLACE + 7 + 16);
    /* movq (%rsi), %xmm0, whose opcode is a store without its prefix */
    ASSERT_OPERAND("\xf3\x0f\x7e\x06", INSTRUCTION_OTHER, AT(RSI));
}

static void stores(void **state)
{
    (void)state;
    /* movw $1, 16(%rip);  movd %xmm0, (%rsi);  vmovdqu %ymm0, (%r8);  orl $-1, (%rdi);  fstps
     * (%rsp) */
    ASSERT_OPERAND("\x66\xc7\x05\x10\0\0\0\x01\0", INSTRUCTION_STORE, PLACE + 9 + 16);
    ASSERT_OPERAND("\x66\x0f\x7e\x06", INSTRUCTION_STORE, AT(RSI));
    ASSERT_OPERAND("\xc4\xc1\x7e\x7f\x00", INSTRUCTION_STORE, AT(R8));
    ASSERT_OPERAND("\x83\x0f\xff", INSTRUCTION_STORE, AT(RDI));
    ASSERT_OPERAND("\xd9\x1c\x24", INSTRUCTION_STORE, AT(RSP));
}

static void vectors_with_masks_and_unsure_addresses(void **state)
{
    (void)state;
    /* vmovdqu8 %zmm16, 64(%rax){%k1};  vpgatherdd %ymm2, (%rax,%ymm1,4), %ymm0 */
    struct instruction masked = DECODE("\x62\xe1\x7f\x49\x7f\x40\x01");
    assert_true(masked.is_masked);
    assert_int_equal(masked.address, AT(RAX) + 64);
    assert_int_equal(masked.slack, 64);
    struct instruction gather = DECODE("\xc4\xe2\x6d\x90\x04\x88");
    assert_int_equal(gather.address - gather.slack, 0);
}

static void instructions_without_an_operand_in_memory(void **state)
{
    (void)state;
    /* lea (%rax), %rdx;  nopl (%rax);  prefetcht0 (%rax);  mov %eax, %edx */
    assert_int_equal(DECODE("\x48\x8d\x10").reach + DECODE("\x0f\x1f\x00").reach, 0);
    assert_int_equal(DECODE("\x0f\x18\x08").reach + DECODE("\x89\xc2").reach, 0);
    assert_int_equal(DECODE("\xf3\x48\xab").kind, INSTRUCTION_STRING);
    assert_int_equal(DECODE("\x41\xff\xd0").kind, INSTRUCTION_CALL);
    assert_int_equal(DECODE("\xf3\xc3").kind, INSTRUCTION_RETURN);
    assert_int_equal(DECODE("\x0f\x05").kind, INSTRUCTION_SYSTEM);
    assert_int_equal(DECODE("\x9c").kind, INSTRUCTION_SYSTEM);
}

static void switches_of_stacks(void **state)
{
    (void)state;
    /* mov %rdi, %rsp;  mov 8(%rsi), %rsp;  lea 8(%rdi), %rsp;  xchg %rax, %rsp */
    assert_int_equal(DECODE("\x48\x89\xfc").kind, INSTRUCTION_STACK_SWITCH);
    assert_int_equal(DECODE("\x48\x8b\x66\x08").kind, INSTRUCTION_STACK_SWITCH);
    assert_int_equal(DECODE("\x48\x8d\x67\x08").kind, INSTRUCTION_STACK_SWITCH);
    assert_int_equal(DECODE("\x48\x94").kind, INSTRUCTION_STACK_SWITCH);
    /* mov %rdi, %r12;  mov (%rsi), %r12;  mov %rsp, %rbp;  lea -40(%rbp), %rsp;  pop %r12 */
    assert_int_equal(DECODE("\x49\x89\xfc").kind, INSTRUCTION_OTHER);
    assert_int_equal(DECODE("\x4c\x8b\x26").kind, INSTRUCTION_OTHER);
    assert_int_equal(DECODE("\x48\x89\xe5").kind, INSTRUCTION_OTHER);
    assert_int_equal(DECODE("\x48\x8d\x65\xd8").kind, INSTRUCTION_OTHER);
    assert_int_equal(DECODE("\x41\x5c").kind, INSTRUCTION_OTHER);
}

/* Looking backwards decodes bytes that are no instruction. A sanitizer sees a read past their end.
 */
static void any_bytes(void **state)
{
    (void)state;
    static const uint8_t likely[] = {0x66, 0xf3, 0x48, 0x0f, 0x38, 0x3a,
                                     0x62, 0xc4, 0xc5, 0x84, 0xc7};
    uint64_t random = 1;
    for (int round = 0; round < 100000; round++) {
        char code[LONGEST_INSTRUCTION];
        for (size_t i = 0; i < sizeof code; i++) {
            random = random * 6364136223846793005U + 1442695040888963407U;
            code[i] = (char)(random >> 63 ? likely[(random >> 33) % sizeof likely] : random >> 40);
        }
        struct instruction instruction = decode(code, sizeof code);
        assert_int_equal(instruction.reach == 0, instruction.length == 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(loads_and_changes),
        cmocka_unit_test(stores),
        cmocka_unit_test(vectors_with_masks_and_unsure_addresses),
        cmocka_unit_test(instructions_without_an_operand_in_memory),
        cmocka_unit_test(switches_of_stacks),
        cmocka_unit_test(any_bytes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
