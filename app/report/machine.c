/* One run's context, as a list. Keys that a later Headroom adds are shown as they come. */
#include "analysis/wording.h"
#include "report/markup.h"
#include "report/page.h"

/* The keys that say which thing the others describe. */
static bool is_title(const field *item) {
    return same_text(item->name, "name") || same_text(item->name, "node") ||
           same_text(item->name, "model") || same_text(item->name, "cpu_model");
}

static void put_fields(const page *to, const fields *list, const char *heading) {
    for (size_t i = 0; i < list->count; i++)
        if (is_title(&list->items[i]) && !same_text(list->items[i].text, heading))
            markup(to->out, "<b class='fact'>%s</b> ", say_field(&list->items[i]).text);
    for (size_t i = 0; i < list->count; i++) {
        const field *item = &list->items[i];
        if (!is_title(item))
            markup(to->out, "<span class='fact'><span>%s</span> %s</span> ",
                   say_field_name(item).text, item->text ? item->text : say_field(item).text);
    }
}

static void put_facts(const page *to, const char *title, const fields *const *lists, size_t count) {
    if (count == 0 || lists[0]->count == 0)
        return;
    markup(to->out, "<dt>%s</dt><dd>", title);
    for (size_t i = 0; i < count; i++) {
        markup(to->out, "<div>");
        put_fields(to, lists[i], title);
        markup(to->out, "</div>");
    }
    markup(to->out, "</dd>\n");
}

void put_machine(const page *to, const saved_run *run) {
    markup(to->out, "<h3>%s <small>%s</small></h3><dl><dt>Command</dt><dd><code>",
           place_of_run(to->whole, run).text, say_time(run->time).text);
    for (size_t i = 0; i < run->command.count; i++)
        markup(to->out, "%s%s", i ? " " : "", run->command.items[i]);
    markup(to->out, "</code></dd>\n");
    if (run->closing && run->closing->status == FIGURE_OK)
        markup(to->out, "<dt>Took</dt><dd>%s</dd>\n", say_value(run->closing->value, "s").text);
    put_facts(to, "Node", &run->machine, 1);
    put_facts(to, "Caches", run->caches.items, run->caches.count);
    put_facts(to, "NUMA nodes", run->numa.items, run->numa.count);
    put_facts(to, "Network", run->network.items, run->network.count);
    for (size_t i = 0; i < run->devices.count; i++) {
        const saved_device *device = &run->devices.items[i];
        put_facts(to, device->name, &device->facts, 1);
        put_facts(to, say_joined(device->name, " ", "PCIe").text, &device->link, 1);
    }
    put_facts(to, "Placement", &run->placement, 1);
    put_facts(to, "Environment", &run->environment, 1);
    put_facts(to, "Build", &run->build, 1);
    markup(to->out, "</dl>\n");
}
