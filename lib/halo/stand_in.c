#include "halo/stand_in.h"

#include "halo/mix.h"

#include <stdlib.h>
#include <string.h>

static hr_part *part_at(const hr_pattern *pattern, int which, const hr_link *link) {
    return hr_pattern_part(pattern, which == HR_SOURCES ? link->from : link->to);
}

/* Each end of each link gets cells of its own. */
static hr_status shrink(const hr_pattern *real, hr_pattern *small) {
    *small = (hr_pattern){
        .comm = real->comm, .first_domains = real->first_domains, .count = real->count};
    HR_TRY(HR_NEW_ARRAY(small->parts, real->count));
    for (int32_t d = 0; d < real->count; d++)
        small->parts[d].number = real->parts[d].number;
    for (int which = 0; which < HR_ENDS; which++) {
        hr_links *end = &small->ends[which];
        *end = real->ends[which];
        HR_TRY(HR_NEW_ARRAY(end->cells, end->entries));
        for (const hr_link *link = end->links; link < end->links + end->count; link++)
            for (int32_t i = link->first; i < link->first + link->count; i++)
                end->cells[i] = (int32_t)part_at(small, which, link)->cells++;
    }
    return HR_OK;
}

static int64_t array_bytes(const hr_stand_in *s, int64_t slot) {
    const hr_field *field = &s->fields[slot % s->order.count];
    const int64_t values = s->pattern.parts[slot / s->order.count].cells * field->levels;
    return hr_round_up(values * field->slabs * hr_type_bytes(field->type), 256);
}

static hr_status allocate(hr_stand_in *s) {
    const int64_t slots = (int64_t)s->pattern.count * s->order.count;
    void *memory = NULL;
    for (int64_t slot = 0; slot < slots; slot++)
        s->bytes += array_bytes(s, slot);
    HR_TRY(hr_alloc(s->stream->device, HR_MEMORY_DEVICE, (uint64_t)s->bytes, &memory));
    s->memory = memory;
    HR_TRY(hr_host_can_give(2 * (uint64_t)s->bytes));
    HR_TRY(HR_NEW_ARRAY(s->image, s->bytes));
    HR_TRY(HR_NEW_ARRAY(s->found, s->bytes));
    HR_TRY(HR_NEW_ARRAY(s->data, slots));
    for (int64_t slot = 0, used = 0; slot < slots && memory; used += array_bytes(s, slot++))
        s->data[slot] = s->memory + used;
    return HR_OK;
}

hr_status hr_stand_in_open(const hr_order *order, hr_stand_in *stand_in) {
    HR_TRY(shrink(order->pattern, &stand_in->pattern));
    HR_TRY(HR_NEW_ARRAY(stand_in->fields, order->count));
    for (int32_t f = 0; f < order->count; f++) {
        hr_field *field = &stand_in->fields[f];
        *field = order->fields[f];
        field->cell_stride = field->levels;
        field->slab_stride = 0;
    }
    stand_in->order = *order;
    stand_in->order.pattern = &stand_in->pattern;
    stand_in->order.fields = stand_in->fields;
    if (!order->device)
        HR_TRY(hr_host_stream_open(1, &stand_in->host));
    HR_TRY(hr_stream_create(order->device ? order->device : &stand_in->host.device,
                            &stand_in->stream));
    return allocate(stand_in);
}

void hr_stand_in_close(hr_stand_in *stand_in) {
    if (stand_in->stream) {
        hr_device *device = stand_in->stream->device;
        hr_stream_destroy(stand_in->stream);
        hr_free(device, stand_in->memory);
    }
    free(stand_in->data), free(stand_in->image), free(stand_in->found), free(stand_in->fields);
    free(stand_in->pattern.parts);
    for (int which = 0; which < HR_ENDS; which++)
        free(stand_in->pattern.ends[which].cells);
}

/* Both ends of a link give its values alike. */
static void paint_piece(const hr_stand_in *s, int which, const hr_link *link, int32_t f,
                        uint64_t seed) {
    const hr_field *field = &s->fields[f];
    const hr_links *end = &s->pattern.ends[which];
    const hr_part *part = part_at(&s->pattern, which, link);
    const int64_t column = field->levels * hr_type_bytes(field->type);
    const int64_t words = hr_link_reach(end, link, field) * column / 4;
    const char *array = s->data[(part - s->pattern.parts) * s->order.count + f];
    uint64_t state = hr_mix_pair(hr_mix_pair((uint64_t)link->from << 32 | (uint32_t)link->to, seed),
                                 (uint64_t)f);
    for (int64_t slab = 0; slab < field->slabs; slab++) {
        const int64_t first = slab * part->cells + end->cells[link->first];
        uint32_t *to = (uint32_t *)(void *)(s->image + (array - s->memory) + first * column);
        for (int64_t i = 0; i < words; i++)
            to[i] = (uint32_t)((state += HR_GOLDEN) >> 32);
    }
}

static void paint(const hr_stand_in *s, int which, uint64_t seed) {
    const hr_links *end = &s->pattern.ends[which];
    for (const hr_link *link = end->links; link < end->links + end->count; link++)
        for (int32_t f = 0; f < s->order.count; f++)
            paint_piece(s, which, link, f, seed);
}

hr_status hr_stand_in_fill(const hr_stand_in *stand_in, uint64_t seed) {
    memset(stand_in->image, 0, (size_t)stand_in->bytes);
    paint(stand_in, HR_SOURCES, seed);
    HR_TRY(hr_copy(stand_in->stream, stand_in->memory, stand_in->image, (uint64_t)stand_in->bytes));
    return hr_stream_wait(stand_in->stream);
}

void hr_stand_in_touch(const hr_stand_in *stand_in) {
    for (int64_t at = 0; at < stand_in->bytes; at += 64)
        stand_in->memory[at] ^= 1;
}

hr_status hr_stand_in_check(const hr_stand_in *stand_in, uint64_t seed) {
    HR_TRY(hr_copy(stand_in->stream, stand_in->found, stand_in->memory, (uint64_t)stand_in->bytes));
    HR_TRY(hr_stream_wait(stand_in->stream));
    paint(stand_in, HR_GHOSTS, seed);
    if (memcmp(stand_in->image, stand_in->found, (size_t)stand_in->bytes) != 0)
        return HR_FAIL(HR_ERROR_DEVICE, "it gave wrong values in a trial");
    return HR_OK;
}
