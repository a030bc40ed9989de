/* The words that findings use for commands, objects and missing order. */
#ifndef CLRACE_RULES_WORDING_H
#define CLRACE_RULES_WORDING_H

#include "history/touch.h"
#include "rules/findings.h"

/* "launch", "read", "fill". */
const char *noun_for_command(const struct command *command);
/* "buffer", "queue". */
const char *noun_for_object(const struct object *object);
/* "buffer 3", "queue 'uploads'", "kernel scale". */
const char *phrase_object(struct findings *findings, const struct object *object);
const char *phrase_queue(struct findings *findings, const struct command *command);
/* "argument 0 'samples'". */
const char *phrase_argument(struct findings *findings, struct kernel_code *code, size_t index);
/* "kernel scale, argument 0 'samples'". */
const char *phrase_kernel_argument(struct findings *findings, const char *kernel,
                                   struct kernel_code *code, size_t index);
/* The same for a command; without an argument, its kernel or its function. */
const char *phrase_operation(struct findings *findings, const struct command *command,
                             int argument);
/* Why they are not ordered, and what keeps that from being proof. */
const char *phrase_missing_order(struct findings *findings, const struct command *a,
                                 const struct command *b, struct excuse excuse, const char *doubt);

/* The text, and the doubt after it unless that is NULL. */
const char *phrase_with_doubt(struct findings *findings, const char *text, const char *doubt);

extern const char timing_explanation[];

struct finding_site *finding_add_command(struct findings *findings, struct finding *finding,
                                         const char *role, const struct command *command,
                                         const char *detail);
void finding_add_touch(struct findings *findings, struct finding *finding,
                       const struct touch *touch);
/* Adds a command that waits for a user event. */
void finding_add_gated(struct findings *findings, struct finding *finding,
                       const struct command *command, const struct object *gate);
void finding_add_object(struct findings *findings, struct finding *finding,
                        const struct object *object);
/* Gives a blank finding the two touches as its first sites, and their overlap. */
void finding_add_conflict(struct findings *findings, struct finding *finding, const struct touch *a,
                          const struct touch *b, struct meeting meeting);
/* For a finding whose first site is `owner` and whose second is a deed of the host at these
 * addresses: gives both their bytes, if the host reaches the owner's bytes by their addresses. */
void finding_set_host_bytes(struct findings *findings, struct finding *finding,
                            const struct touch *owner, uint64_t address, uint64_t size);
struct finding_key finding_key_of_commands(enum rule rule, const struct command *a,
                                           const struct command *b);

#endif
