/* The words for what a profile's records hold. */
#ifndef APP_ANALYSIS_PROFILE_TERMS_H
#define APP_ANALYSIS_PROFILE_TERMS_H

#include "analysis/profile/merged.h"

/* As shorten_name, but it keeps what tells a generic kernel from its like: "elementwise<Add>". */
phrase say_name(const char *name, size_t width);

/* A key or parameter in words: "To device", "DRAM". */
phrase say_key(const char *key);

/* "DRAM", "FP64 matrix", for a profile.roof. */
phrase roof_title(const figure *roof);

/* "NVIDIA H200", "8 × NVIDIA H200". */
phrase say_several(size_t count, const char *model);

/* What tells a device from the others of its host. Ranks may have their own names for one card. */
const char *card_of(const saved_device *device);

/* "1.04×", "2.3×". */
phrase say_speedup(double factor);

/* "82% DRAM": the share of its nearest roof on the rank where it took longest, or empty. */
phrase say_roof_share(const merged *work);

/* "io.cu:31", from a record's site; or empty. */
phrase line_of_site(const figure *entry);

/* "upload (io.cu:31), in step/io"; empty if neither is known. */
const char *place_in_code(pool *memory, const figure *entry);

#endif
