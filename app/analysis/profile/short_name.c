/* Libraries launch most work through a few generic kernels, which only a functor or a lambda among
 * their template arguments tells apart. */
#include "analysis/profile/terms.h"
#include "support/demangle.h"

#include <ctype.h>
#include <string.h>

enum { LEAST_OF_KERNEL = 12, LONGEST_SCANNED = 4096 };

typedef struct word {
    const char *start;
    int length;
} word;

static bool is_letter(char c) {
    return isalnum((unsigned char)c) || c == '_';
}

static word word_at(const char *start) {
    word found = {start, 0};
    while (is_letter(start[found.length]) && found.length < LONGEST_SCANNED)
        found.length++;
    return found;
}

/* Past the template arguments that open here, if any do. */
static const char *past_arguments(const char *text) {
    if (*text != '<')
        return text;
    int depth = 0;
    do
        depth += (*text == '<') - (*text == '>');
    while (*++text && depth > 0);
    return text;
}

/* A functor by its name, or a function, in which a lambda is then defined. */
static bool names_work(word name) {
    const phrase text = text_format("%.*s", name.length, name.start);
    return strcasestr(text.text, "functor") ||
           (*past_arguments(name.start + name.length) == '(' && strcmp(text.text, "operator") != 0);
}

/* The last, since wrappers come before what they wrap. Parameter lists are passed over. */
static word work_among(const char *arguments) {
    const char *end = past_arguments(arguments);
    word found = {0};
    int depth = 0;
    for (const char *next = arguments; next < end;) {
        const word name = word_at(next);
        if (name.length > 0 && depth == 0 && names_work(name))
            found = name;
        depth += (*next == '(' || *next == '{') - (*next == ')' || *next == '}');
        next += name.length > 0 ? name.length : 1;
    }
    return found;
}

static phrase without_unnamed_scope(phrase name) {
    static const char scope[] = "(anonymous namespace)::";
    const char *found = strstr(name.text, scope);
    return found && !memchr(name.text, '<', (size_t)(found - name.text)) && strstr(found, "...")
               ? text_format("%s", found + strlen(scope))
               : name;
}

phrase say_name(const char *name, size_t width) {
    const phrase plain = without_unnamed_scope(shorten_name(name, width));
    const char *arguments = name + strcspn(name, "<"), *start = arguments;
    if (!strstr(plain.text, "...") || strlen(name) > LONGEST_SCANNED)
        return plain;
    while (start > name && is_letter(start[-1]))
        start--;
    const word kernel = word_at(start), work = work_among(arguments);
    const int room = (int)width - work.length - (int)strlen("<>");
    if (work.length == 0 || kernel.length == 0 || (room < kernel.length && room < LEAST_OF_KERNEL))
        return plain;
    const bool fits = kernel.length <= room;
    return text_format("%.*s%s<%.*s>", fits ? kernel.length : room - 3, kernel.start,
                       fits ? "" : "...", work.length, work.start);
}
