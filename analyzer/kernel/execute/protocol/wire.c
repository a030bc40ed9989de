#include "kernel/execute/protocol/wire.h"

#include <errno.h>
#include <sys/socket.h>

enum { ALIGNMENT = 8 };

static void append(struct wire *wire, const void *bytes, size_t size)
{
    size_t padding = -size % ALIGNMENT;
    ARRAY_RESERVE(&wire->bytes, wire->bytes.count + size + ALIGNMENT);
    memcpy(wire->bytes.items + wire->bytes.count, bytes, size);
    memset(wire->bytes.items + wire->bytes.count + size, 0, padding);
    wire->bytes.count += size + padding;
}

static char *take(struct wire *wire, size_t count, size_t size)
{
    size_t left = (wire->bytes.count - wire->read_so_far) / ALIGNMENT * ALIGNMENT;
    wire->is_broken |= count > left / size;
    if (wire->is_broken)
        return NULL;
    char *bytes = wire->bytes.items + wire->read_so_far;
    wire->read_so_far += count * size + -(count * size) % ALIGNMENT;
    return bytes;
}

size_t wire_items(struct wire *wire, const void *pointer, size_t count, size_t size)
{
    const void *items;
    memcpy(&items, pointer, sizeof items);
    if (items && wire->is_reading) {
        items = take(wire, count, size);
        memcpy((void *)pointer, &items, sizeof items);
    } else if (items) {
        append(wire, items, count * size);
    }
    return items ? count : 0;
}

void wire_root(struct wire *wire, void *structure, size_t size)
{
    const void *bytes = structure;
    if (!wire_items(wire, &bytes, 1, size))
        memset(structure, 0, size);
    else if (wire->is_reading)
        memcpy(structure, bytes, size);
}

void wire_text(struct wire *wire, const char *const *text)
{
    size_t size = *text && !wire->is_reading ? strlen(*text) + 1 : 0;
    wire_root(wire, &size, sizeof size);
    wire_items(wire, text, size, 1);
    wire->is_broken |= *text && (!size || (*text)[size - 1]);
}

static bool transfer(int socket, char *bytes, size_t size, bool is_sending)
{
    while (size) {
        ssize_t done =
            is_sending ? send(socket, bytes, size, MSG_NOSIGNAL) : recv(socket, bytes, size, 0);
        if (done < 0 && errno == EINTR)
            continue;
        if (done <= 0)
            return false;
        bytes += done;
        size -= (size_t)done;
    }
    return true;
}

bool wire_send(const struct wire *wire, int socket)
{
    size_t size = wire->bytes.count;
    return transfer(socket, (char *)&size, sizeof size, true) &&
           transfer(socket, wire->bytes.items, size, true);
}

bool wire_receive(struct wire *wire, int socket)
{
    size_t size;
    if (!transfer(socket, (char *)&size, sizeof size, false))
        return false;
    ARRAY_RESERVE(&wire->bytes, size + 1);
    wire->bytes.count = size;
    *wire = (struct wire){.bytes = wire->bytes, .is_reading = true};
    return transfer(socket, wire->bytes.items, size, false);
}
