/* C's side of check_structs.f90: each struct's size and then its members' offsets, and then the
 * constants. */
#include <headroom/halo.h>
#include <headroom/sum.h>
#include <string.h>

int32_t c_layout(int64_t *numbers);

#define DOMAIN(member) offsetof(hr_domain, member)
#define MESH(member) offsetof(hr_mesh, member)
#define BLOCKS(member) offsetof(hr_blocks, member)
#define PART(member) offsetof(hr_domain_info, member)
#define FIELD(member) offsetof(hr_field, member)
#define INFO(member) offsetof(hr_halo_info, member)

/* clang-format off */
static const int64_t layout[] = {
    sizeof(hr_domain), DOMAIN(cells), DOMAIN(owned), DOMAIN(rings), DOMAIN(ids), DOMAIN(owners),
        DOMAIN(sources), DOMAIN(base),
    sizeof(hr_mesh), MESH(cells), MESH(offsets), MESH(neighbours), MESH(parts), MESH(part_count),
        MESH(depth), MESH(base),
    sizeof(hr_blocks), BLOCKS(extent), BLOCKS(split), BLOCKS(ghosts), BLOCKS(periodic),
        BLOCKS(corners), BLOCKS(base),
    sizeof(hr_domain_info), PART(number), PART(neighbours), PART(cells), PART(owned), PART(ghosts),
        PART(ids), PART(interior), PART(ring_ends), PART(origin), PART(extent),
    sizeof(hr_field), FIELD(type), FIELD(depth), FIELD(levels), FIELD(slabs), FIELD(cell_stride),
        FIELD(slab_stride),
    sizeof(hr_halo_options), offsetof(hr_halo_options, transport),
    sizeof(hr_halo_info), INFO(transport), INFO(reason), INFO(messages), INFO(bytes), INFO(waited),
    sizeof(hr_sum), sizeof(hr_status), sizeof(hr_type),
    HR_FLOAT64, HR_FLOAT32, HR_INT32, HR_INT64, HR_RING_UNUSED, HR_OK, HR_ERROR_ARGUMENT,
    HR_ERROR_MEMORY, HR_ERROR_UNAVAILABLE, HR_ERROR_DEVICE, HR_ERROR_COMM, HR_ERROR_STALE};
/* clang-format on */

int32_t c_layout(int64_t *numbers) {
    memcpy(numbers, layout, sizeof layout);
    return sizeof layout / sizeof *layout;
}
