/* Where within a launch a site lies: its work-items on the grid, and its access in an object. */
#ifndef CLRACE_FINDING_SPOT_H
#define CLRACE_FINDING_SPOT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct launch_shape {
    uint32_t dimensions; /* 0 if no site has a place on it */
    uint64_t offset[3], global[3];
    uint64_t local[3]; /* zeros if the driver chooses */
};

struct spot_item {
    uint64_t id[3];   /* global */
    const char *deed; /* static; NULL if the site's role says it */
};

struct spot_access {
    const char *object; /* "argument 0 'in'"; NULL if the site has no access */
    int64_t offset;
    uint64_t size, object_size;
    /* In place of the bytes, for an image, or with one dimension for an array within the object. */
    uint32_t dimensions;
    int64_t index[3];
    uint64_t extent[3];
};

/* A zeroed one says nothing. */
struct spot {
    size_t item_count;
    struct spot_item items[2];
    bool is_of_group; /* the whole group acts, as in an asynchronous copy */
    uint64_t group[3];
    struct spot_access access;
};

#endif
