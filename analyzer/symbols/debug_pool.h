/* The debug information that is open. The processes of a run mostly have the same binaries, and a
 * large one takes seconds to read. Threads may share one pool. */
#ifndef CLRACE_SYMBOLS_DEBUG_POOL_H
#define CLRACE_SYMBOLS_DEBUG_POOL_H

#include "symbols/debug_info.h"

enum { DEBUG_POOL_KEPT_IDLE = 16 };

struct debug_pool;

struct debug_pool *debug_pool_new(void);
void debug_pool_free(struct debug_pool *pool);
/* NULL if the file cannot be read. One that has changed is opened anew. */
struct debug_info *debug_pool_take(struct debug_pool *pool, const char *path);
/* Takes NULL too. */
void debug_pool_give(struct debug_pool *pool, const struct debug_info *info);

#endif
