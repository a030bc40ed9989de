#include "kernel/compile/cache.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

enum {
    LEAST_WEIGHT = 8 << 10, /* of an entry, which bounds their number too */
    LOCK_PATIENCE_MS = 60000,
    LOCK_RETRY_MS = 5
};

struct cached_file {
    char *name;
    struct stat status;
};

/* What this process may write before it trims the shelf again. */
static size_t room[CACHE_SHELF_COUNT];
static GMutex room_mutex;

void cache_digest(GChecksum *digest, const void *bytes, size_t size)
{
    g_checksum_update(digest, (const guchar *)&size, sizeof size);
    g_checksum_update(digest, bytes, (gssize)size);
}

struct cache_key cache_key_of(GChecksum *digest)
{
    struct cache_key key;
    g_strlcpy(key.name, g_checksum_get_string(digest), sizeof key.name);
    g_checksum_free(digest);
    return key;
}

/* NULL if the user has no home, or if someone else could read or plant entries. */
static char *shelf_folder(enum cache_shelf shelf, bool creates)
{
    const char *cache = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");
    const char *name = shelf == CACHE_ORIGINS ? "clrace" : "clrace/results";
    char *folder = cache && *cache ? alloc_format("%s/%s", cache, name)
                   : home && *home ? alloc_format("%s/.cache/%s", home, name)
                                   : NULL;
    if (folder && creates)
        g_mkdir_with_parents(folder, 0700);
    struct stat status;
    if (folder && stat(folder, &status) == 0 && status.st_uid == geteuid() &&
        (!(status.st_mode & 077) || chmod(folder, 0700) == 0))
        return folder;
    free(folder);
    return NULL;
}

static uint64_t checksum_of(struct cache_key key, struct text entry)
{
    return XXH3_64bits_withSeed(entry.data, entry.size, XXH3_64bits(key.name, strlen(key.name)));
}

struct text cache_get(enum cache_shelf shelf, struct cache_key key)
{
    char *folder = shelf_folder(shelf, false);
    if (!folder)
        return (struct text){0};
    char *path = alloc_format("%s/%s", folder, key.name);
    struct text entry = text_read(path, CACHE_MAX_ENTRY);
    uint64_t checksum = 0;
    bool is_whole = entry.size >= sizeof checksum;
    if (is_whole) {
        entry.size -= sizeof checksum;
        memcpy(&checksum, entry.data + entry.size, sizeof checksum);
        entry.data[entry.size] = '\0';
    }
    if (is_whole && checksum == checksum_of(key, entry)) {
        utimensat(AT_FDCWD, path, NULL, 0);
    } else {
        free(entry.data);
        entry = (struct text){0};
    }
    free(path);
    free(folder);
    return entry;
}

static int newest_first(const void *left, const void *right)
{
    const struct timespec *a = &((const struct cached_file *)left)->status.st_mtim;
    const struct timespec *b = &((const struct cached_file *)right)->status.st_mtim;
    if (a->tv_sec != b->tv_sec)
        return a->tv_sec < b->tv_sec ? 1 : -1;
    return (a->tv_nsec < b->tv_nsec) - (a->tv_nsec > b->tv_nsec);
}

/* Leaves the files used most recently, and room for one more of the largest size. */
static void trim(const char *path)
{
    DIR *folder = opendir(path);
    if (!folder)
        return;
    ARRAY(struct cached_file) files = {0};
    struct stat status;
    for (struct dirent *entry; (entry = readdir(folder));)
        if (!fstatat(dirfd(folder), entry->d_name, &status, AT_SYMLINK_NOFOLLOW) &&
            S_ISREG(status.st_mode) && status.st_size)
            ARRAY_PUSH(&files, (struct cached_file){alloc_string(entry->d_name), status});
    if (files.items)
        qsort(files.items, files.count, sizeof *files.items, newest_first);
    size_t total = 0;
    ARRAY_FOREACH (file, &files) {
        total += (size_t)file->status.st_size + LEAST_WEIGHT;
        if (total > CACHE_SHELF_SIZE - CACHE_MAX_ENTRY)
            unlinkat(dirfd(folder), file->name, 0);
        free(file->name);
    }
    ARRAY_FREE(&files);
    closedir(folder);
}

static void make_room(enum cache_shelf shelf, const char *folder, size_t weight)
{
    g_mutex_lock(&room_mutex);
    if (room[shelf] < weight) {
        trim(folder);
        room[shelf] = CACHE_MAX_ENTRY;
    }
    room[shelf] -= weight;
    g_mutex_unlock(&room_mutex);
}

void cache_put(enum cache_shelf shelf, struct cache_key key, struct text entry)
{
    uint64_t checksum = checksum_of(key, entry);
    size_t weight = entry.size + sizeof checksum + LEAST_WEIGHT;
    char *folder =
        weight <= CACHE_MAX_ENTRY && text_fits_a_file(weight) ? shelf_folder(shelf, true) : NULL;
    if (!folder)
        return;
    make_room(shelf, folder, weight);
    GString *bytes = g_string_new_len(entry.data, (gssize)entry.size);
    g_string_append_len(bytes, (const char *)&checksum, sizeof checksum);
    char *path = alloc_format("%s/%s", folder, key.name);
    g_file_set_contents_full(path, bytes->str, (gssize)bytes->len,
                             G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_ONLY_EXISTING,
                             0600, NULL);
    free(path);
    g_string_free(bytes, true);
    free(folder);
}

/* Each key has its own byte of one empty file. */
int cache_lock(struct cache_key key)
{
    char *folder = shelf_folder(CACHE_RESULTS, true);
    if (!folder)
        return -1;
    char *path = alloc_format("%s/lock", folder);
    int lock = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    struct flock byte = {.l_type = F_WRLCK,
                         .l_start = (off_t)(XXH3_64bits(key.name, strlen(key.name)) >> 33),
                         .l_len = 1};
    for (int waited = 0;
         waited < LOCK_PATIENCE_MS && fcntl(lock, F_OFD_SETLK, &byte) != 0 && errno == EAGAIN;
         waited += LOCK_RETRY_MS)
        g_usleep(LOCK_RETRY_MS * 1000);
    free(path);
    free(folder);
    return lock;
}

void cache_unlock(int lock)
{
    if (lock >= 0)
        close(lock);
}
