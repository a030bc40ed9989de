/* Messages between clrace and its child, which are of one build: structures travel as they lie in
 * memory, each followed by what it points to. One function both writes and reads a structure. */
#ifndef CLRACE_KERNEL_EXECUTE_PROTOCOL_WIRE_H
#define CLRACE_KERNEL_EXECUTE_PROTOCOL_WIRE_H

#include "base/array.h"

#include <stdbool.h>
#include <stdint.h>

/* A zeroed one is empty, and ready to be written. */
struct wire {
    ARRAY(char) bytes;
    size_t read_so_far;
    bool is_reading;
    bool is_broken; /* it ended early */
};

/* `pointer` is the address of a pointer to the items. Reading aims it into the message, or at
 * nothing if it was NULL or the message is broken. Gives how many items it then leads to. */
size_t wire_items(struct wire *wire, const void *pointer, size_t count, size_t size);
#define WIRE_ITEMS(wire, pointer, count) wire_items(wire, &(pointer), count, sizeof *(pointer))
/* A structure that nothing points to. */
void wire_root(struct wire *wire, void *structure, size_t size);
void wire_text(struct wire *wire, const char *const *text);

/* Both are false if the other side has gone. */
bool wire_send(const struct wire *wire, int socket);
bool wire_receive(struct wire *wire, int socket);

#endif
