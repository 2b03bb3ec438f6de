/* An exchange taken apart, for the halo probe. */
#include "halo/plan.h"
#include "private/headroom_private.h"

static double lap(double *since) {
    const double then = *since;
    *since = hr_clock_seconds();
    return *since - then;
}

hr_status hr_halo_time_phases(hr_halo *halo, hr_stream *stream, void *const data[],
                              hr_halo_phases *phases) {
    HR_TRY(hr_halo_check_start(halo, &stream, data));
    HR_TRY(hr_stream_wait(stream));
    double since = hr_clock_seconds();
    HR_TRY(hr_halo_pack(halo, stream, data, HR_PACKS, HR_LOCALS));
    HR_TRY(hr_stream_wait(stream));
    phases->pack = lap(&since);
    HR_TRY(halo->comm->call->max_words(halo->comm, &(int64_t){0}, 1));
    phases->wait = lap(&since);
    HR_TRY(hr_halo_dispatch(halo));
    HR_TRY(hr_halo_await(halo));
    HR_TRY(hr_halo_is_staged(halo) ? hr_stream_wait(halo->side) : HR_OK);
    phases->wire = lap(&since);
    HR_TRY(hr_halo_end(halo, stream));
    HR_TRY(halo->peer_count > 0 ? hr_stream_wait(stream) : HR_OK);
    phases->unpack = lap(&since);
    return HR_OK;
}
