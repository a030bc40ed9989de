/* How clrace-ask is run. */
#ifndef CLRACE_KERNEL_ASK_PROTOCOL_H
#define CLRACE_KERNEL_ASK_PROTOCOL_H

/* All but the last are the facts of a struct trace_device. An empty ASK_DRIVER matches any. */
enum ask_argument {
    ASK_PLATFORM,
    ASK_NAME,
    ASK_VERSION,
    ASK_EXTENSIONS,
    ASK_DRIVER,
    ASK_OPTIONS,
    ASK_ARGUMENT_COUNT
};

#define ASK_NO_SUCH_DEVICE "clrace-ask: no such device"

#endif
