#include "entry/stubs.h"

#if defined(__x86_64__) && defined(__LP64__)

.macro stub number, trampoline
    endbr64
    leaq entrances + \number * ENTRANCE_SIZE(%rip), %r11
    jmp \trampoline
.endm

/* The two usual answers of entrance_route, for which no register need be saved. */
.macro shortcut trampoline
    movq this_thread@gottpoff(%rip), %r10
    cmpq $0, ENTRANCE_TARGET(%r11)
    je \trampoline
    cmpb $0, %fs:THREAD_IN_CALL(%r10)
    je 1f
    jmp *ENTRANCE_TARGET(%r11)
1:  cmpl $STATE_WATCHING, layer_state(%rip)
    jne \trampoline
    cmpb $0, %fs:THREAD_IN_RECORDER(%r10)
    jne \trampoline
    cmpq $0, ENTRANCE_HANDLER(%r11)
    je \trampoline
    movq %r11, %fs:THREAD_ENTRANCE(%r10)
    jmp *ENTRANCE_HANDLER(%r11)
.endm

.macro trampoline name, route, saves_vectors
    .p2align 4
    .type \name, %function
\name:
    .cfi_startproc
    subq $184, %rsp
    .cfi_adjust_cfa_offset 184
    movq %rdi, 0(%rsp)
    movq %rsi, 8(%rsp)
    movq %rdx, 16(%rsp)
    movq %rcx, 24(%rsp)
    movq %r8, 32(%rsp)
    movq %r9, 40(%rsp)
    .if \saves_vectors
    movq %rax, 176(%rsp)
    .irp n, 0, 1, 2, 3, 4, 5, 6, 7
    movups %xmm\n, 48 + 16 * \n(%rsp)
    .endr
    .endif
    movq %r11, %rdi
    movq 184(%rsp), %rsi
    movq %rsp, %rdx
    call \route
    movq %rax, %r11
    movq 0(%rsp), %rdi
    movq 8(%rsp), %rsi
    movq 16(%rsp), %rdx
    movq 24(%rsp), %rcx
    movq 32(%rsp), %r8
    movq 40(%rsp), %r9
    .if \saves_vectors
    movq 176(%rsp), %rax
    .irp n, 0, 1, 2, 3, 4, 5, 6, 7
    movups 48 + 16 * \n(%rsp), %xmm\n
    .endr
    .endif
    addq $184, %rsp
    .cfi_adjust_cfa_offset -184
    jmp *%r11
    .cfi_endproc
    .size \name, . - \name
.endm

#elif defined(__aarch64__) && defined(__LP64__)

.macro stub number, trampoline
    hint 34 /* bti c */
    adrp x17, entrances + \number * ENTRANCE_SIZE
    add x17, x17, :lo12:entrances + \number * ENTRANCE_SIZE
    b \trampoline
.endm

.macro shortcut trampoline
    b \trampoline
.endm

.macro trampoline name, route, saves_vectors
    .p2align 4
    .type \name, %function
\name:
    .cfi_startproc
    stp x29, x30, [sp, -224]!
    .cfi_def_cfa_offset 224
    .cfi_offset x29, -224
    .cfi_offset x30, -216
    mov x29, sp
    stp x0, x1, [sp, 16]
    stp x2, x3, [sp, 32]
    stp x4, x5, [sp, 48]
    stp x6, x7, [sp, 64]
    .if \saves_vectors
    str x8, [sp, 80]
    stp q0, q1, [sp, 96]
    stp q2, q3, [sp, 128]
    stp q4, q5, [sp, 160]
    stp q6, q7, [sp, 192]
    .endif
    mov x0, x17
    mov x1, x30
    add x2, sp, 16
    bl \route
    mov x17, x0
    ldp x0, x1, [sp, 16]
    ldp x2, x3, [sp, 32]
    ldp x4, x5, [sp, 48]
    ldp x6, x7, [sp, 64]
    .if \saves_vectors
    ldr x8, [sp, 80]
    ldp q0, q1, [sp, 96]
    ldp q2, q3, [sp, 128]
    ldp q4, q5, [sp, 160]
    ldp q6, q7, [sp, 192]
    .endif
    ldp x29, x30, [sp], 224
    .cfi_restore x29
    .cfi_restore x30
    .cfi_def_cfa_offset 0
    br x17
    .cfi_endproc
    .size \name, . - \name
.endm

#else
#error "The layer supports x86-64 and aarch64"
#endif

/* Without a version, so that a program finds it whichever version of the loader's it asks for. */
.macro export name, trampoline
    .p2align 4
    .globl \name
    .type \name, %function
\name:
    .cfi_startproc
    stub .Lnumber, \trampoline
    .cfi_endproc
    .size \name, . - \name
    .set .Lnumber, .Lnumber + 1
.endm

    .text
    trampoline call_trampoline, entrance_route, 0
    trampoline unknown_call_trampoline, entrance_route, 1
    trampoline dlsym_trampoline, dlsym_route, 0

    .p2align 4
quick_route:
    .cfi_startproc
    shortcut call_trampoline
    .cfi_endproc

    .set .Lnumber, 0
    .balign STUB_SIZE
    .globl spare_stubs
    .hidden spare_stubs
spare_stubs:
    .cfi_startproc
    .rept SPARE_STUBS
    .if .Lnumber < FIRST_UNKNOWN_STUB
    stub .Lnumber, quick_route
    .else
    stub .Lnumber, unknown_call_trampoline
    .endif
    .balign STUB_SIZE
    .set .Lnumber, .Lnumber + 1
    .endr
    .cfi_endproc

    .set .Lnumber, .Lnumber + 1 /* FUNCTION_NONE has no export */
#define CORE(name, handler, signature) export name, quick_route
#define CORE_ANY CORE
#define EXTENSION(name, handler, signature)
#define EXTENSION_ANY EXTENSION
#include "calls/functions.def"

    .globl end_of_stubs
    .hidden end_of_stubs
end_of_stubs:

    export dlsym, dlsym_trampoline

    .section .note.GNU-stack, "", %progbits
