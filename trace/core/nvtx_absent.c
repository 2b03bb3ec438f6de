/* Stands in for nvtx.c in a build that lacks NVTX's headers. */
#include "trace.h"

TRACE_EXPORT int InitializeInjectionNvtx2(const void *export_table);

int InitializeInjectionNvtx2(const void *export_table) {
    (void)export_table;
    hr_trace_notice(NOTICE_WARNING,
                    "The program's NVTX ranges were not recorded: Headroom was built without "
                    "NVTX's headers. Configure it with the CUDA toolkit, or with "
                    "-DHEADROOM_NVTX_INCLUDE=<the folder that holds nvtx3/>.",
                    0);
    return 0;
}
