/* The halo probe's timed records. Each call is collective. */
#ifndef APP_PROBES_HALO_FIGURES_H
#define APP_PROBES_HALO_FIGURES_H

#include "probes/halo/domains.h"

/* halo.exchange: for each transport, the whole-field baseline, and the tuner's choice. */
outcome figures_of_transports(halo_domains *d);

/* What a "direct" exchange costs when nothing waits for it. */
outcome figures_of_queueing(halo_domains *d);

#endif
