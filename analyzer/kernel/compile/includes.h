/* The files of one build, and where the driver looks for them. */
#ifndef CLRACE_KERNEL_COMPILE_INCLUDES_H
#define CLRACE_KERNEL_COMPILE_INCLUDES_H

#include "kernel/compile/obstacle.h"
#include "kernel/compile/options.h"
#include "kernel/compile/settings.h"
#include "kernel/preprocess/world.h"

struct build_file {
    struct source_file file; /* first, so that the preprocessor's pointer leads back here */
    const struct kernel_source *source; /* NULL for a file on disk */
    char *folder;                       /* where its quoted includes are sought first, or NULL */
    size_t next_folder; /* among those of -I, the one after its own; 0 if it is from none */
    bool is_on_disk, is_embedded;
    bool is_used; /* since includes_forget_uses */
};

struct includes {
    const struct kernel_program *build;
    const struct kernel_options *settings;
    strings working_folders, named_folders;
    ARRAY(struct build_file *) files; /* the first is the program's own source */
    GHashTable *embedded, *on_disk;   /* by path */
    size_t room;
    const char *unusable_header;
    char *too_large;
};

void includes_start(struct includes *includes, const struct kernel_program *build,
                    const struct build_options *options, const struct kernel_options *settings);
void includes_free(struct includes *includes);

struct world_file includes_find(struct includes *includes, struct inclusion inclusion);
void includes_forget_uses(struct includes *includes);
/* False unless the files that were used are those that the driver read. */
bool includes_are_sound(const struct includes *includes, struct obstacle *obstacle);

#endif
