#include "kernel/checks/spin_report.h"

#define HANGS                                                                                      \
    "A kernel cannot be interrupted, so the launch hangs until the driver resets the device; and " \
    "a compiler may instead assume that the loop is never reached, and remove it with the code "   \
    "around it."
#define NO_PROGRESS                                                                              \
    "Only another work-item can end this loop, and OpenCL does not promise that the other one "  \
    "runs meanwhile: work-items of a group may run in lockstep or one after another, and other " \
    "groups may not start until this one has finished."
#define DO_NOT_WAIT                                                                             \
    "do not wait in a loop. Within a work-group, let the producer write, have every work-item " \
    "call barrier(), then read. Between work-groups, end the kernel and go on in a second launch."

static const struct wording {
    const char *what;
    struct advice advice;
} wordings[] = {
    [SPIN_NO_EXIT] =
        {"has no exit",
         {"No branch leaves this loop. " HANGS,
          "give the loop an exit that the work-item reaches by its own work. To serve requests as "
          "they come, let the host launch the kernel once for each batch."}},
    [SPIN_FIXED_EXIT] = {"changes nothing that its condition tests",
                         {"If this loop goes round once, it goes round for ever. " HANGS,
                          "update the variable that the condition tests on every turn. Look for a "
                          "missing step, or for one such as `s >> 1` in place of `s >>= 1`."}},
    [SPIN_ON_PLAIN_READ] =
        {"waits for another work-item",
         {NO_PROGRESS " The read is also neither atomic nor volatile, so the compiler may read "
                      "once and loop for ever, or delete the loop and not wait at all.",
          DO_NOT_WAIT
          " Making the read volatile or atomic keeps the loop, but it can still hang."}},
    [SPIN_ON_FLAG] = {"waits for another work-item",
                      {NO_PROGRESS " It works on some devices and sizes, and hangs on others.",
                       DO_NOT_WAIT}},
    [SPIN_ON_LOCK] =
        {"spins on a lock that another work-item holds",
         {"This is a spin lock. OpenCL does not promise that the work-item that holds it runs "
          "while others spin: on a GPU they run in lockstep, so the holder can be parked until the "
          "rest leave the loop, which they never do. Releasing the lock inside the loop does not "
          "help, as the compiler may move that code after it.",
          "drop the lock. Use one atomic operation such as atomic_add(); or a compare-and-swap "
          "loop that recomputes from the value it found, which repeats only when another work-item "
          "has succeeded; or a reduction in local memory with barriers."}},
};

void spin_report(const struct kernel_code *code, enum spin_kind kind, uint32_t header,
                 const struct ir_op *poll, struct hazards *hazards)
{
    const struct ir *ir = &code->ir;
    struct kernel_hazard *hazard =
        hazard_add(hazards, RULE_SPIN_WAIT, false, &wordings[kind].advice,
                   alloc_format("a loop in kernel %s %s", code->name, wordings[kind].what));
    uint32_t last = ir->blocks.items[header].last;
    const struct ir_op *branch = &ir->ops.items[ir->blocks.items[last].branch];
    hazard_add_witness(hazard, "loop", code_place(code, branch), NULL);
    if (poll && poll->place != branch->place)
        hazard_add_witness(hazard, poll->atomic ? "atomic" : "read", code_place(code, poll),
                           alloc_string("what the loop waits for"));
}
