#include "analysis/profile/terms.h"

#include "analysis/wording.h"
#include "support/demangle.h"

#include <ctype.h>
#include <string.h>

enum { WIDEST_SITE = 72 };

phrase say_key(const char *key) {
    static const char *const words[][2] = {{"startup", "Start-up"},
                                           {"steady", "Steady state"},
                                           {"dram", "DRAM"},
                                           {"instructions", "Instruction issue"}};
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (same_text(key, words[i][0]))
            return text_format("%s", words[i][1]);
    phrase said = text_format("%s", key);
    const bool is_format = strlen(key) <= 4 && strpbrk(key, "0123456789");
    for (char *next = said.text; *next; next++)
        *next = (char)(*next == '_'                     ? ' '
                       : is_format || next == said.text ? toupper((unsigned char)*next)
                                                        : *next);
    return said;
}

phrase roof_title(const figure *roof) {
    const char *name = fields_text(roof->params, "name"),
               *variant = fields_text(roof->params, "variant");
    const char *dot = name ? strchr(name, '.') : NULL;
    if (!dot)
        return text_format("%s", name ? name : "");
    if (same_text(name, "memory.triad"))
        return (phrase){"DRAM"};
    if (same_text(name, "cache.bandwidth") && variant)
        return text_format("%s", variant);
    if (strncmp(name, "launch.", 7) == 0)
        return text_format("Launch, %s", dot + 1);
    return strncmp(name, "matrix.", 7) == 0
               ? text_format("%s matrix", say_key(dot + 1).text)
               : say_joined(say_key(dot + 1).text, ", ", variant ? variant : "");
}

phrase say_several(size_t count, const char *model) {
    return say_joined(count > 1 ? say_number((double)count).text : "", " × ", model);
}

const char *card_of(const saved_device *device) {
    const char *uuid = fields_text(device->facts, "uuid");
    return uuid ? uuid : device->name;
}

phrase say_speedup(double factor) {
    if (!(factor > 0 && factor < 1000))
        return (phrase){"over 1000×"};
    return factor < 1.995 ? text_format("%.2f×", factor) : say_factor(factor);
}

phrase say_roof_share(const merged *work) {
    const char *roof = fields_text(work->largest->details, "bound_by");
    const double share = detail_of(work->largest, "roof_share");
    return roof && share > 0
               ? say_joined(say_percent(share).text, " ",
                            same_text(roof, "instructions") ? "issue" : say_key(roof).text)
               : (phrase){""};
}

phrase line_of_site(const figure *entry) {
    const char *site = fields_text(entry->details, "site");
    const char *open = site ? strrchr(site, '(') : NULL;
    const size_t length = open ? strlen(open) : 0;
    const bool is_line = length > 3 && open > site && open[-1] == ' ' && open[length - 1] == ')' &&
                         isdigit((unsigned char)open[length - 2]);
    return is_line ? text_format("%.*s", (int)length - 2, open + 1) : (phrase){""};
}

const char *place_in_code(pool *memory, const figure *entry) {
    const char *site = fields_text(entry->details, "site"),
               *range = fields_text(entry->details, "range");
    return pool_format(memory, "%s%s%s", site ? shorten_name(site, WIDEST_SITE).text : "",
                       !range ? ""
                       : site ? ", in range "
                              : "range ",
                       range ? range : "");
}
