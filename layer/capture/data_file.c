#include "capture/data_file.h"

#include "base/arena.h"
#include "base/descriptors.h"
#include "base/hash.h"
#include "base/pages.h"
#include "record/file.h"
#include "record/options.h"
#include "record/path.h"
#include "record/space.h"

#include <fcntl.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <sys/statfs.h>

/* A small room is part of a block, and a large one is a mapping of its own. Blocks grow with the
 * file, as they stay mapped and the program needs its share of the process's mappings. */
enum { LARGEST_SMALL_ROOM = 32 << 10, BLOCK_SIZE = 256 << 10, BLOCKS_PER_DOUBLING = 256 };
enum { SPARE_BITS = 8 };
enum { STANDARD_SPARE_SIZE = 8 << 20, FULL_SPARE_SIZE = 16 << 20, DISK_RESERVE = 256 << 20 };

struct spare_room {
    struct spare_room *next;
    struct room room;
};

static struct arena arena = {.limit = 64 << 20};

static struct {
    char path[PATH_MAX];
    struct stat status; /* all zero until the file is made */
    struct capture_file_header *header;
    uint64_t end, used_size, largest_capture;
    uint64_t spare_size; /* of the large rooms */
    struct room block;
    uint64_t block_used;
    struct spare_room *spares[1 << SPARE_BITS];
} data;

static uint64_t round_up(uint64_t size, uint64_t unit)
{
    return (size + unit - 1) / unit * unit;
}

static int open_path(int flags)
{
    return (int)syscall(SYS_openat, AT_FDCWD, data.path,
                        flags | O_CLOEXEC | O_NONBLOCK | O_NOFOLLOW, 0600);
}

void data_file_start(void)
{
    char magic[sizeof CAPTURE_MAGIC - 1] = {0};
    capture_path(data.path, sizeof data.path, path_of_trace(), NULL, 0);
    int file = open_path(O_RDONLY);
    long size = file < 0 ? -1 : syscall(SYS_pread64, file, magic, sizeof magic, 0L);
    if (size == 0 || memcmp(magic, CAPTURE_MAGIC, sizeof magic) == 0)
        unlink(data.path);
    descriptors_close(file);
    if (!capture_path(data.path, sizeof data.path, path_of_trace(), options.data_folder,
                      file_identity()))
        *data.path = '\0';
}

static int open_data(void)
{
    bool is_made = data.status.st_ino;
    int file = descriptors_move_high(open_path(is_made ? O_RDWR : O_RDWR | O_CREAT | O_EXCL));
    struct stat status;
    if (file < 0 || fstat(file, &status) != 0)
        return file;
    if (!is_made)
        data.status = status;
    if (status.st_ino == data.status.st_ino && status.st_dev == data.status.st_dev)
        return file;
    descriptors_close(file);
    errno = ESTALE;
    return -1;
}

/* The program and its trace need the disk more than captures do. */
static bool leaves_enough_free(int file, uint64_t size)
{
    struct statfs disk;
    if (fstatfs(file, &disk) != 0 || !disk.f_blocks)
        return true;
    uint64_t unit = (uint64_t)disk.f_bsize, quarter = disk.f_blocks * unit / 4;
    return size + (quarter < DISK_RESERVE ? quarter : DISK_RESERVE) <= disk.f_bavail * unit;
}

static bool map_room(void *context)
{
    struct room *room = context;
    int file = open_data();
    if (file >= 0 && leaves_enough_free(file, room->size))
        room->memory = space_add(file, room->offset, room->size);
    descriptors_close(file);
    return room->memory != NULL;
}

static bool map_room_again(void *context)
{
    struct room *room = context;
    int file = open_data();
    if (file >= 0)
        room->memory = space_map(file, room->offset, room->size);
    descriptors_close(file);
    return room->memory != NULL;
}

static bool has_memory(struct room *room)
{
    return room->memory || descriptors_lend(map_room_again, room);
}

static struct room extend(uint64_t size)
{
    struct room room = {NULL, data.end, round_up(size, (uint64_t)getpagesize())};
    uint64_t end = room.offset + room.size;
    if (end <= options.max_size && end <= space_largest_file() && end == capture_offset(end) &&
        descriptors_lend(map_room, &room))
        data.end = end;
    return room;
}

static struct room carve(uint64_t size)
{
    if (data.block_used + size > data.block.size) {
        uint64_t usual = MAX(MIN(data.end, BLOCK_SIZE), data.used_size / BLOCKS_PER_DOUBLING);
        struct room block = extend(MAX(size, usual));
        if (!block.memory)
            return block;
        /* The old block stays mapped for its heads and spare rooms, but need not stay resident. */
        syscall(SYS_madvise, data.block.memory, data.block.size, MADV_DONTNEED);
        data.block = block;
        data.block_used = 0;
    }
    struct room room = {(char *)data.block.memory + data.block_used,
                        data.block.offset + data.block_used, size};
    data.block_used += size;
    return room;
}

static bool make_header(void)
{
    data.header = carve(CAPTURE_FIRST_OFFSET).memory;
    if (data.header) {
        copy_bytes(data.header->magic, CAPTURE_MAGIC, sizeof data.header->magic);
        data.header->identity = file_identity();
    }
    return data.header;
}

static bool is_large(uint64_t size)
{
    return size > LARGEST_SMALL_ROOM;
}

static struct room take_spare(struct spare_room **link)
{
    struct spare_room *spare = *link;
    struct room room = spare->room;
    *link = spare->next;
    arena_give(&arena, spare, sizeof *spare);
    data.spare_size -= is_large(room.size) ? room.size : 0;
    return room;
}

/* Small rooms come in few sizes, since their spares are never discarded. */
static uint64_t room_size_for(uint64_t size)
{
    uint64_t small = CAPTURE_ALIGNMENT;
    while (small < size && small < LARGEST_SMALL_ROOM)
        small *= 2;
    return is_large(size) ? round_up(size, (uint64_t)getpagesize()) : small;
}

struct room data_file_take_room(uint64_t size)
{
    if (!data.header && !make_header())
        return (struct room){0};
    size = room_size_for(size);
    struct spare_room **link = &data.spares[spread(size, SPARE_BITS)];
    while (*link && (*link)->room.size != size)
        link = &(*link)->next;
    struct room room = *link ? take_spare(link) : is_large(size) ? extend(size) : carve(size);
    data.used_size += room.memory ? room.size : 0;
    return room;
}

struct capture_file_header *data_file_header(void)
{
    return data.header;
}

struct room data_file_take_head(uint32_t piece_count, uint64_t size, uint64_t *id)
{
    struct room room = data_file_take_room(capture_size(piece_count));
    struct capture_head *head = room.memory;
    if (!head)
        return room;
    data.largest_capture = MAX(data.largest_capture, size);
    *id = room.offset | data.header->recycled_heads << CAPTURE_OFFSET_BITS;
    wipe(head, capture_size(piece_count));
    head->planned = capture_key(file_identity(), *id);
    head->piece_count = piece_count;
    return room;
}

static void discard(struct room room)
{
    syscall(SYS_madvise, room.memory, room.size, MADV_REMOVE);
    pages_unmap(room.memory, room.size);
}

void data_file_give_back(struct room room)
{
    if (!has_memory(&room))
        return;
    uint64_t most = options.level == LEVEL_FULL ? FULL_SPARE_SIZE + 2 * data.largest_capture
                                                : STANDARD_SPARE_SIZE;
    uint64_t counted = is_large(room.size) ? room.size : 0;
    data.used_size -= room.size;
    if (data.spare_size + counted > most)
        data_file_trim();
    struct spare_room *spare = counted <= most ? arena_take(&arena, sizeof *spare) : NULL;
    struct spare_room **first = &data.spares[spread(room.size, SPARE_BITS)];
    if (spare) {
        *spare = (struct spare_room){*first, room};
        *first = spare;
        data.spare_size += counted;
    } else if (counted) {
        discard(room);
    }
}

/* In this order, a reader that finds the head changed also finds out why. */
void data_file_recycle_head(struct room room)
{
    if (!has_memory(&room))
        return;
    __atomic_fetch_add(&data.header->recycled_heads, 1, __ATOMIC_SEQ_CST);
    __atomic_store_n(&((struct capture_head *)room.memory)->planned, 0, __ATOMIC_SEQ_CST);
    data_file_give_back(room);
}

void data_file_set_aside(struct room *room)
{
    if (!is_large(room->size))
        return;
    pages_unmap(room->memory, room->size);
    room->memory = NULL;
}

uint64_t data_file_size(void)
{
    return data.used_size;
}

void data_file_trim(void)
{
    for (size_t i = 0; i < 1 << SPARE_BITS; i++) {
        for (struct spare_room **link = &data.spares[i]; *link;) {
            if (is_large((*link)->room.size))
                discard(take_spare(link));
            else
                link = &(*link)->next;
        }
    }
}

void data_file_after_fork(void)
{
    arena_restart(&arena);
    wipe(&data, sizeof data);
}
