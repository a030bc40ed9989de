/* Places the last witness of a hazard on the launch's grid and in its object, for drawings. */
#ifndef CLRACE_KERNEL_CHECKS_SPOTS_H
#define CLRACE_KERNEL_CHECKS_SPOTS_H

#include "kernel/checks/naming.h"

/* `deed` is static, or NULL if the witness's role says it. */
void spot_add_item(struct kernel_hazard *hazard, const struct grid *grid,
                   const struct execute_event *event, const char *deed);
/* Does nothing if the driver chooses the groups. */
void spot_set_group(struct kernel_hazard *hazard, const struct grid *grid,
                    const struct execute_event *event);
/* The one of these two that name_actor names. */
void spot_set_actor(struct kernel_hazard *hazard, const struct grid *grid,
                    const struct execute_event *event);

void spot_set_bytes(struct kernel_hazard *hazard, const struct execute_target *target,
                    const struct execute_event *event);
/* For the event of an EXECUTE_INNER_INDEX. */
void spot_set_index(struct kernel_hazard *hazard, const struct execute_target *target,
                    const struct execute_event *event);
void spot_set_texel(struct kernel_hazard *hazard, const struct execute_target *target,
                    const struct execute_event *event, const struct kernel_image *image);

#endif
