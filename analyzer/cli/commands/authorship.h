/* Tells the files that clrace has written with --output from all others, by their contents. */
#ifndef CLRACE_CLI_COMMANDS_AUTHORSHIP_H
#define CLRACE_CLI_COMMANDS_AUTHORSHIP_H

enum authorship {
    AUTHORSHIP_NONE, /* the file is missing, empty, or no regular file */
    AUTHORSHIP_REPORT,
    AUTHORSHIP_BASELINE,
    AUTHORSHIP_FOREIGN
};

enum authorship authorship_of(const char *path);

#endif
