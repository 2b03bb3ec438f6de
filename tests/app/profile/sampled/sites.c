/* Calls the stand-in driver from known lines. */
#include "burn.h"

int descend(int depth);

static volatile int result;

/* As in libheadroom when it is linked statically: an entry, and a helper with any name. */
APART static void helper(void) {
    result = descend(2);
}

APART static void hr_launch(void) {
    helper();
    result = 0;
}

APART static void step(void) {
    result = descend(400); /* line: deep */
    hr_launch();           /* line: entry */
    result = descend(1000);
}

int main(void) {
    step();
    return result;
}
