#include "support/demangle.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The C++ ABI's demangler, whose header is not for C. */
char *__cxa_demangle(const char *symbol, char *buffer, size_t *length, int *status);

char *demangle(const char *symbol) {
    /* It would also take "f" for the type float. */
    return strncmp(symbol, "_Z", 2) == 0 ? __cxa_demangle(symbol, NULL, NULL, NULL) : NULL;
}

/* GNU's __module_MOD_procedure and LLVM's _QMmodulePprocedure. NULL for others. */
static char *module_procedure(const char *symbol) {
    const bool llvm = strncmp(symbol, "_QM", 3) == 0;
    if (!llvm && strncmp(symbol, "__", 2) != 0)
        return NULL;
    const char *module = symbol + (llvm ? 3 : 2), *mark = llvm ? "P" : "_MOD_";
    const char *end = strstr(module, mark);
    char *name = NULL;
    if (!end || asprintf(&name, "%.*s::%s", (int)(end - module), module, end + strlen(mark)) < 0)
        return NULL;
    return name;
}

/* Fortran's external procedures are in lower case, with an underscore added. */
static void trim_external(char *symbol) {
    const size_t length = strlen(symbol);
    if (strcmp(symbol, "MAIN__") == 0)
        symbol[length - 2] = '\0';
    else if (length > 1 && symbol[0] != '_' && symbol[length - 1] == '_' &&
             strspn(symbol, "abcdefghijklmnopqrstuvwxyz0123456789_") == length)
        symbol[length - 1] = '\0';
}

/* The length without a version, or marks such as .constprop.0, .cold and ._omp_fn.1. */
static size_t stem_length(const char *symbol) {
    static const char *const marks[] = {"@",      "._omp_",   ".omp_outlined", ".constprop",
                                        ".isra",  ".part",    ".cold",         ".lto_priv.",
                                        ".llvm.", ".__uniq.", ".localalias",   ".specialized."};
    size_t length = strlen(symbol);
    for (size_t k = 0; k < COUNT_OF(marks); k++) {
        const char *mark = strstr(symbol, marks[k]);
        if (mark && (size_t)(mark - symbol) < length)
            length = (size_t)(mark - symbol);
    }
    /* A contained procedure is numbered. */
    const char *dot = memrchr(symbol, '.', length);
    if (dot && dot + 1 + strspn(dot + 1, "0123456789") == symbol + length)
        length = (size_t)(dot - symbol);
    return length;
}

const char *kernel_of_variant(const char *symbol) {
    static const char *const marks[] = {"hr_baseline_", "hr_avx2_", "hr_avx512_", "hr_debug_",
                                        "hr_body_"};
    for (size_t k = 0; k < COUNT_OF(marks); k++)
        if (strncmp(symbol, marks[k], strlen(marks[k])) == 0)
            return symbol + strlen(marks[k]);
    return NULL;
}

char *demangle_function(const char *symbol) {
    if (strncmp(symbol, ".omp_outlined.", strlen(".omp_outlined.")) == 0)
        return strdup(UNNAMED_OPENMP_REGION);
    const char *kernel = kernel_of_variant(symbol);
    symbol = kernel ? kernel : symbol;
    char *stem = strndup(symbol, stem_length(symbol));
    if (!stem)
        return NULL;
    char *name = stem[0] == '_' && stem[1] == 'Z' ? demangle(stem) : module_procedure(stem);
    if (!name) {
        trim_external(stem);
        return stem;
    }
    free(stem);
    return name;
}

/* How many bytes at `at` are a unit that opens no bracket: an operator's name, or one byte. */
static size_t unit_length(const char *at) {
    static const char *const units[] = {"(anonymous namespace)", "operator()", "operator new",
                                        "operator delete", "->"};
    for (size_t k = 0; k < COUNT_OF(units); k++)
        if (strncmp(at, units[k], strlen(units[k])) == 0)
            return strlen(units[k]);
    const size_t word = strlen("operator");
    if (strncmp(at, "operator", word) != 0)
        return 1;
    const size_t signs = strspn(at + word, "<>=-");
    return word + signs + (signs && at[word + signs] == ' ');
}

typedef struct shortened {
    char text[1024];
    size_t length;
} shortened;

static void append(shortened *name, const char *text, size_t length) {
    const size_t room = sizeof name->text - 1 - name->length;
    length = length < room ? length : room;
    memcpy(name->text + name->length, text, length);
    name->text[name->length += length] = '\0';
}

/* Without result type and parameters, and with `levels` of template arguments. */
static shortened outline(const char *name, int levels) {
    shortened kept = {0};
    int angles = 0, rounds = 0;
    bool called = false;
    for (size_t length; *name; name += length) {
        length = unit_length(name);
        const int sign = length == 1 ? (unsigned char)*name : 0;
        angles -= sign == '>' && !rounds && angles;
        rounds += sign == '(';
        const bool outside = !angles && !rounds;
        if (sign == ' ' && outside && !called)
            kept.length = 0;
        else if (sign == ' ' && outside)
            length += strspn(name + 1, "abcdefghijklmnopqrstuvwxyz&"); /* const and the like */
        else if (angles <= levels && (angles || !rounds))
            append(&kept, name, length);
        if (sign == '<' && !rounds && angles++ == levels)
            append(&kept, "...", 3);
        called |= rounds && !angles;
        rounds -= sign == ')' && rounds;
    }
    kept.text[kept.length] = '\0';
    return kept;
}

static phrase cut(const char *name, size_t width) {
    if (strlen(name) <= width)
        return text_format("%s", name);
    size_t length = width > 3 ? width - 3 : 0;
    while (length > 0 && (name[length] & 0xc0) == 0x80) /* within a UTF-8 character */
        length--;
    return text_format("%.*s%.*s", (int)length, name, (int)(width < 3 ? width : 3), "...");
}

/* Ranges are free text, in which a space or a bracket means nothing. */
static bool is_declaration(const char *name) {
    const char *open = strchr(name, '(');
    return open && (strstr(name, "::") || (open > name && open[-1] != ' '));
}

static phrase shorten_function(const char *name, size_t width) {
    if (strlen(name) <= width || !is_declaration(name))
        return cut(name, width);
    shortened kept = outline(name, 3);
    for (int levels = 2; levels >= 0 && kept.length > width; levels--)
        kept = outline(name, levels);
    const char *start = kept.text;
    for (const char *scope; strlen(start) > width && (scope = strstr(start, "::"));)
        start = scope + 2;
    return cut(*start ? start : name, width);
}

/* The " (file:line)" that ends a site, or NULL. */
static const char *place_of(const char *name) {
    const char *open = strrchr(name, '('), *colon = strrchr(name, ':');
    if (!open || open == name || open[-1] != ' ' || !colon || colon < open)
        return NULL;
    return strcmp(colon + 1 + strspn(colon + 1, "0123456789"), ")") == 0 ? open - 1 : NULL;
}

phrase shorten_name(const char *name, size_t width) {
    enum { LEAST_FUNCTION = 8 };
    width = width < sizeof(phrase) ? width : sizeof(phrase) - 1;
    const char *place = place_of(name);
    if (!place || strlen(name) <= width)
        return shorten_function(name, width);
    if (strlen(place) + LEAST_FUNCTION > width)
        return cut(place + 1, width);
    shortened function = {0};
    append(&function, name, (size_t)(place - name));
    return text_format("%s%s", shorten_function(function.text, width - strlen(place)).text, place);
}

phrase bare_name(const char *name) {
    const shortened kept = outline(name, 0);
    const char *colon = strrchr(kept.text, ':'), *start = colon ? colon + 1 : kept.text;
    return text_format("%.*s", (int)strcspn(start, "<"), start);
}
