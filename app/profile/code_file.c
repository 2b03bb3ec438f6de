#include "profile/code_file.h"

#include "modules.h"
#include "support/text.h"

#include <dwarf.h>
#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <gelf.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <unistd.h>

#define DEBUG_ROOT "/usr/lib/debug"

static int compare_ranges(const void *left, const void *right) {
    const code_range *a = left, *b = right;
    return a->start != b->start ? (a->start > b->start) - (a->start < b->start)
                                : a->order - b->order;
}

void ranges_sort(range_list *ranges) {
    if (ranges->count)
        qsort(ranges->items, ranges->count, sizeof *ranges->items, compare_ranges);
}

const code_range *ranges_find(const range_list *ranges, uint64_t address) {
    size_t low = 0;
    for (size_t high = ranges->count; low < high;) {
        const size_t middle = low + (high - low) / 2;
        if (ranges->items[middle].start <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low > 0 && address < ranges->items[low - 1].end ? &ranges->items[low - 1] : NULL;
}

/* Keeps no descriptor. The file is mapped, so that only what is used of a large one is read. */
static Elf *open_elf(const char *path, struct stat *status) {
    if (stat(path, status) != 0 || !S_ISREG(status->st_mode))
        return NULL;
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return NULL;
    Elf *elf = elf_begin(descriptor, ELF_C_READ_MMAP, NULL);
    if (elf && (elf_kind(elf) != ELF_K_ELF || elf_cntl(elf, ELF_C_FDREAD) != 0)) {
        elf_end(elf);
        elf = NULL;
    }
    close(descriptor);
    return elf;
}

/* The kernel gives every process the same one, and its section headers come last. */
static Elf *open_vdso(pool *memory) {
    const Elf64_Ehdr *header =
        (const void *)getauxval(AT_SYSINFO_EHDR); /* NOLINT(performance-no-int-to-ptr) */
    if (!header)
        return NULL;
    const size_t bytes = header->e_shoff + (size_t)header->e_shnum * header->e_shentsize;
    return elf_memory(memcpy(pool_alloc(memory, bytes), header, bytes), bytes);
}

void code_file_open(code_file *file, pool *memory, const char *path, uint64_t inode, time_t since) {
    elf_version(EV_CURRENT);
    *file = (code_file){.memory = memory, .path = path};
    file->elf = strcmp(path, VDSO_PATH) == 0 ? open_vdso(memory) : open_elf(path, &file->status);
    /* Inodes alone would not do: a layered file system may show two for one file. */
    if (file->elf && file->status.st_ino != inode && file->status.st_ctime >= since) {
        elf_end(file->elf);
        file->elf = NULL;
    }
    file->unwind_table = file->elf ? dwarf_getcfi_elf(file->elf) : NULL;
}

void code_file_close(code_file *file) {
    dwarf_cfi_end(file->unwind_table);
    dwarf_end(file->dwarf);
    elf_end(file->debug_elf);
    elf_end(file->elf);
    *file = (code_file){0};
}

bool code_file_changed(const code_file *file) {
    struct stat now;
    return file->elf && stat(file->path, &now) == 0 && now.st_ino == file->status.st_ino &&
           memcmp(&now.st_mtim, &file->status.st_mtim, sizeof now.st_mtim) != 0;
}

uint64_t code_file_address(const code_file *file, uint64_t offset) {
    GElf_Phdr segment;
    for (int k = 0; gelf_getphdr(file->elf, k, &segment); k++)
        if (segment.p_type == PT_LOAD && offset - segment.p_offset < segment.p_filesz)
            return offset - segment.p_offset + segment.p_vaddr;
    return offset;
}

static bool try_debug_file(code_file *file, const char *path, const void *id, ssize_t id_bytes) {
    Elf *elf = open_elf(path, &(struct stat){0});
    const void *its_id = NULL;
    if (elf && dwelf_elf_gnu_build_id(elf, &its_id) == id_bytes &&
        memcmp(id, its_id, (size_t)id_bytes) == 0)
        file->debug_elf = elf;
    else
        elf_end(elf);
    return file->debug_elf != NULL;
}

/* Where GDB looks. The build ID must match, or a stale file would give wrong names. */
static Elf *debug_file(code_file *file) {
    if (file->sought_debug_file || !file->elf)
        return file->debug_elf;
    file->sought_debug_file = true;
    const void *id = NULL;
    const ssize_t bytes = dwelf_elf_gnu_build_id(file->elf, &id);
    if (bytes <= 0)
        return NULL;
    phrase path = text_format(DEBUG_ROOT "/.build-id/");
    for (ssize_t k = 0; k < bytes; k++)
        path = text_format("%s%02x%s", path.text, ((const uint8_t *)id)[k], k ? "" : "/");
    const char *link = dwelf_elf_gnu_debuglink(file->elf, &(GElf_Word){0});
    const char *slash = strrchr(file->path, '/');
    if (try_debug_file(file, text_format("%s.debug", path.text).text, id, bytes) || !link || !slash)
        return file->debug_elf;
    static const char *const places[][2] = {{"", ""}, {"", "/.debug"}, {DEBUG_ROOT, ""}};
    for (size_t k = 0; k < COUNT_OF(places) && !file->debug_elf; k++)
        try_debug_file(file,
                       pool_format(file->memory, "%s%.*s%s/%s", places[k][0],
                                   (int)(slash - file->path), file->path, places[k][1], link),
                       id, bytes);
    return file->debug_elf;
}

Dwarf *code_file_dwarf(code_file *file) {
    if (!file->dwarf && file->elf)
        file->dwarf = dwarf_begin_elf(file->elf, DWARF_C_READ, NULL);
    if (!file->dwarf && debug_file(file))
        file->dwarf = dwarf_begin_elf(file->debug_elf, DWARF_C_READ, NULL);
    return file->dwarf;
}

/* Of a function's aliases, users know `malloc` and not `__libc_malloc`. */
static int preference(const GElf_Sym *symbol, const char *name) {
    return (symbol->st_size ? 1 << 20 : 0) - (int)strspn(name, "_") * 4096 -
           (int)strnlen(name, 4095);
}

static bool read_symbols(code_file *file, Elf *elf, GElf_Word type) {
    Elf_Scn *section = NULL;
    GElf_Shdr header = {0};
    while ((section = elf_nextscn(elf, section)) && gelf_getshdr(section, &header) &&
           header.sh_type != type) {
    }
    Elf_Data *table = section && header.sh_type == type ? elf_getdata(section, NULL) : NULL;
    GElf_Sym symbol;
    for (int k = 0; gelf_getsym(table, k, &symbol); k++) {
        const char *name = elf_strptr(elf, header.sh_link, symbol.st_name);
        if (GELF_ST_TYPE(symbol.st_info) != STT_FUNC || symbol.st_shndx == SHN_UNDEF || !name ||
            !*name)
            continue;
        const code_range range = {symbol.st_value,
                                  symbol.st_value + (symbol.st_size ? symbol.st_size : 1), name,
                                  preference(&symbol, name)};
        LIST_ADD(file->memory, file->functions, range);
    }
    return table != NULL;
}

const char *code_file_symbol(code_file *file, uint64_t address) {
    if (!file->read_functions) {
        if (!read_symbols(file, file->elf, SHT_SYMTAB) &&
            !read_symbols(file, debug_file(file), SHT_SYMTAB))
            read_symbols(file, file->elf, SHT_DYNSYM);
        ranges_sort(&file->functions);
        file->read_functions = true;
    }
    const code_range *found = ranges_find(&file->functions, address);
    if (found)
        return found->what;
    /* Assembly often gives its symbols no size. */
    const uint64_t start = code_file_function_start(file, address);
    found = start ? ranges_find(&file->functions, start) : NULL;
    return found && found->start == start && found->end == start + 1 ? found->what : NULL;
}

Dwarf_Frame *code_file_frame(code_file *file, uint64_t address) {
    Dwarf_Frame *frame = NULL;
    return dwarf_cfi_addrframe(file->unwind_table, address, &frame) == 0 ? frame : NULL;
}

/* .eh_frame_hdr, as linkers write it: three words, and then sorted pairs of 32-bit offsets. */
static uint64_t search_index(const char *index, size_t bytes, uint64_t base, uint64_t address) {
    static const uint8_t form[] = {1, DW_EH_PE_pcrel | DW_EH_PE_sdata4, DW_EH_PE_udata4,
                                   DW_EH_PE_datarel | DW_EH_PE_sdata4};
    enum { HEAD = 12, PAIR = 8 };
    if (bytes < HEAD || memcmp(index, form, sizeof form) != 0)
        return 0;
    uint32_t count = 0;
    memcpy(&count, index + HEAD - sizeof count, sizeof count);
    uint64_t start = 0;
    for (size_t low = 0, high = count <= (bytes - HEAD) / PAIR ? count : 0; low < high;) {
        const size_t middle = low + (high - low) / 2;
        int32_t offset = 0;
        memcpy(&offset, index + HEAD + middle * PAIR, sizeof offset);
        if (base + (uint64_t)offset <= address) {
            start = base + (uint64_t)offset;
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return start;
}

uint64_t code_file_function_start(code_file *file, uint64_t address) {
    Dwarf_Frame *frame = code_file_frame(file, address);
    const bool covered = frame != NULL;
    free(frame);
    size_t bytes = 0;
    const char *image = covered ? elf_rawfile(file->elf, &bytes) : NULL;
    GElf_Phdr segment;
    for (int k = 0; image && gelf_getphdr(file->elf, k, &segment); k++)
        if (segment.p_type == PT_GNU_EH_FRAME && segment.p_offset <= bytes &&
            segment.p_filesz <= bytes - segment.p_offset)
            return search_index(image + segment.p_offset, segment.p_filesz, segment.p_vaddr,
                                address);
    return 0;
}
