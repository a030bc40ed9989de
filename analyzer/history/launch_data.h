/* A launch and its data, laid out for the executor. */
#ifndef CLRACE_HISTORY_LAUNCH_DATA_H
#define CLRACE_HISTORY_LAUNCH_DATA_H

#include "history/contents.h"
#include "kernel/execute/execute.h"
#include "trace/capture.h"

struct launch_data {
    struct execute_launch launch;
    ARRAY(struct memory *) memories; /* by object */
    uint64_t key;                    /* equal for launches that would run alike */
    uint64_t bytes;                  /* of all storages */
    bool lacks_contents;             /* an earlier command has left some that are unknown */
    /* What the launch points to. */
    struct execute_argument *arguments;
    struct execute_object *objects;
    ARRAY(struct execute_storage) storages;
    ARRAY(void *) owned;
};

struct data_request {
    const struct command *command;
    const struct work *work; /* NULL to give the launch nothing but its arguments */
    const struct capture *capture;
    const content_list *contents;
    bool follows_unwritten; /* the command is starting, so its roots say what is unwritten */
};

/* It borrows from all that the request names. */
void launch_data_set(struct launch_data *data, const struct data_request *request);
/* Whether the executor counts the object's bytes as the model does. It packs an image's rows. */
bool launch_data_keeps_layout(const struct memory *memory);
void launch_data_clear(struct launch_data *data);

#endif
