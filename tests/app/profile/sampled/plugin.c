/* Built several times, with WORK naming its function. */
#include "burn.h"

void run(void);

APART static void WORK(void) {
    BURN(0.2);
}

void run(void) {
    WORK();
}
