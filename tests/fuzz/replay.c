/* Stands in for libFuzzer: gives a target each seed file, whole and cut short in many places. */
#include "fuzz.h"

#include <stdio.h>
#include <stdlib.h>

enum { LARGEST_SEED = 1 << 20, CUTS = 200 };

int main(int argc, char **argv) {
    static uint8_t data[LARGEST_SEED];
    for (int i = 1; i < argc; i++) {
        FILE *file = fopen(argv[i], "rb");
        if (!file) {
            perror(argv[i]);
            return EXIT_FAILURE;
        }
        const size_t size = fread(data, 1, sizeof data, file);
        fclose(file);
        for (size_t cut = 0; cut <= CUTS; cut++)
            LLVMFuzzerTestOneInput(data, size * cut / CUTS);
    }
    return argc > 1 ? EXIT_SUCCESS : EXIT_FAILURE;
}
