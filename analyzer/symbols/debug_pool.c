#include "symbols/debug_pool.h"

#include "base/invariant.h"

#include <pthread.h>
#include <sys/stat.h>
#include <utlist.h>

struct pooled_info {
    struct stat file;
    struct debug_info *info;
    size_t users;
    struct pooled_info *prev, *next;
};

struct debug_pool {
    pthread_mutex_t lock;
    struct pooled_info *latest; /* by when they were given back */
};

struct debug_pool *debug_pool_new(void)
{
    struct debug_pool *pool = NEW(struct debug_pool);
    pthread_mutex_init(&pool->lock, NULL);
    return pool;
}

static void close_idle(struct debug_pool *pool, size_t kept)
{
    size_t idle = 0;
    for (struct pooled_info *item = pool->latest, *next; item && pool->latest; item = next) {
        next = item->next;
        if (item->users || ++idle <= kept)
            continue;
        DL_DELETE(pool->latest, item);
        debug_info_close(item->info);
        free(item);
    }
}

void debug_pool_free(struct debug_pool *pool)
{
    close_idle(pool, 0);
    INVARIANT(!pool->latest);
    pthread_mutex_destroy(&pool->lock);
    free(pool);
}

static bool is_same_version(const struct stat *a, const struct stat *b)
{
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino && a->st_size == b->st_size &&
           a->st_ctim.tv_sec == b->st_ctim.tv_sec && a->st_ctim.tv_nsec == b->st_ctim.tv_nsec;
}

static struct pooled_info *find_or_open(struct debug_pool *pool, const char *path)
{
    struct stat file;
    if (stat(path, &file) != 0)
        return NULL;
    for (struct pooled_info *item = pool->latest; item; item = item->next)
        if (is_same_version(&item->file, &file))
            return item;
    struct debug_info *info = debug_info_open(path);
    if (!info)
        return NULL;
    struct pooled_info *item = NEW(struct pooled_info);
    *item = (struct pooled_info){.file = file, .info = info};
    DL_PREPEND(pool->latest, item);
    return item;
}

struct debug_info *debug_pool_take(struct debug_pool *pool, const char *path)
{
    pthread_mutex_lock(&pool->lock);
    struct pooled_info *item = find_or_open(pool, path);
    if (item)
        item->users++;
    pthread_mutex_unlock(&pool->lock);
    return item ? item->info : NULL;
}

void debug_pool_give(struct debug_pool *pool, const struct debug_info *info)
{
    pthread_mutex_lock(&pool->lock);
    struct pooled_info *item;
    DL_SEARCH_SCALAR(pool->latest, item, info, info);
    if (item) {
        item->users--;
        DL_DELETE(pool->latest, item);
        DL_PREPEND(pool->latest, item);
        close_idle(pool, DEBUG_POOL_KEPT_IDLE);
    }
    pthread_mutex_unlock(&pool->lock);
}
