#include "symbols/unpack.h"

#include "base/alloc.h"

#include <libelf.h>
#include <stdbool.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>
#include <zstd.h>

enum { COMPRESSED_WITH_ZSTD = 2, SECTION_ALIGNMENT = 64 };

/* The original's bytes, followed by each section that was unpacked. */
struct elf_copy {
    const char *original;
    size_t original_size, size;
    int file; /* -1 until a section needs it */
};

static bool write_at(int file, const char *bytes, size_t size, size_t offset)
{
    for (ssize_t written; size > 0; bytes += written, offset += (size_t)written) {
        if ((written = pwrite(file, bytes, size, (off_t)offset)) <= 0)
            return false;
        size -= (size_t)written;
    }
    return true;
}

static bool begin_copy(struct elf_copy *copy)
{
    if (copy->file >= 0)
        return true;
    copy->file = memfd_create("debug-info", MFD_CLOEXEC);
    if (copy->file >= 0 && !write_at(copy->file, copy->original, copy->original_size, 0)) {
        close(copy->file);
        copy->file = -1;
    }
    return copy->file >= 0;
}

static void unpack_section(struct elf_copy *copy, Elf64_Shdr header, size_t header_offset)
{
    Elf64_Chdr packing;
    if (!(header.sh_flags & SHF_COMPRESSED) || header.sh_size < sizeof packing ||
        header.sh_offset > copy->original_size ||
        header.sh_size > copy->original_size - header.sh_offset)
        return;
    const char *packed = copy->original + header.sh_offset;
    memcpy(&packing, packed, sizeof packing);
    size_t offset = (copy->size + SECTION_ALIGNMENT) / SECTION_ALIGNMENT * SECTION_ALIGNMENT;
    if (packing.ch_type != COMPRESSED_WITH_ZSTD || packing.ch_size > UNPACK_MAX_SIZE ||
        offset + packing.ch_size > UNPACK_MAX_SIZE)
        return;
    /* A damaged size must cost the lines, and not the report. */
    char *plain = malloc(packing.ch_size);
    size_t size = plain ? ZSTD_decompress(plain, packing.ch_size, packed + sizeof packing,
                                          header.sh_size - sizeof packing)
                        : 0;
    if (plain && size == packing.ch_size && begin_copy(copy) &&
        write_at(copy->file, plain, size, offset)) {
        header.sh_flags &= ~(Elf64_Xword)SHF_COMPRESSED;
        header.sh_offset = offset;
        header.sh_size = size;
        header.sh_addralign = packing.ch_addralign;
        write_at(copy->file, (const char *)&header, sizeof header, header_offset);
        copy->size = offset + size;
    }
    free(plain);
}

int unpack_sections(int file)
{
    Elf *elf = elf_begin(file, ELF_C_READ_MMAP, NULL);
    const Elf64_Ehdr *start = elf64_getehdr(elf);
    struct elf_copy copy = {.file = -1};
    copy.original = start ? elf_rawfile(elf, &copy.original_size) : NULL;
    copy.size = copy.original_size;
    for (Elf_Scn *section = NULL; copy.original && (section = elf_nextscn(elf, section));) {
        const Elf64_Shdr *header = elf64_getshdr(section);
        if (header)
            unpack_section(&copy, *header, start->e_shoff + elf_ndxscn(section) * sizeof *header);
    }
    elf_end(elf);
    if (copy.file < 0)
        return file;
    close(file);
    return copy.file;
}
