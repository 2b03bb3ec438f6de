#include <headroom/status.h>

#define DOTTED(major, minor, patch) #major "." #minor "." #patch
#define EXPANDED(major, minor, patch) DOTTED(major, minor, patch)

const char *hr_version(void) {
    return EXPANDED(HR_VERSION_MAJOR, HR_VERSION_MINOR, HR_VERSION_PATCH);
}
