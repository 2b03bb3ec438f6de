/* The published models, against results that Khattak and Mikaitis recorded on real cards. */
#include "numerics/model.h"
#include "support/check.h"
#include "support/text.h"

#include <stdio.h>

enum { VECTORS = 200, MOST_COLUMNS = 66 };

static const char *folder;

/* A line is k values of a, k of b, c and d, as FP32 bits in hex. */
static bool line_matches(const unit_model *model, char *line) {
    float values[MOST_COLUMNS] = {0};
    size_t count = 0;
    while (count < MOST_COLUMNS && line[strspn(line, " \t\r\n")])
        values[count++] = float_from_bits((uint32_t)strtoul(line, &line, 16));
    require(count >= 4 && count % 2 == 0, "a line has %zu columns", count);
    const size_t k = count / 2 - 1;
    return bits_of_float(model_inner_product(model, values, values + k, k, values[2 * k])) ==
           bits_of_float(values[2 * k + 1]);
}

static int count_matches(published_card card, const unit_model *model) {
    static const char *const names[] = {"fp16", "bf16", "tf32", "E4M3", "E5M2"};
    const phrase path =
        text_format("%s/tensor/%s_%s.tsv", folder, published_card_name(card), names[model->format]);
    FILE *file = fopen(path.text, "r");
    require(file, "cannot open %s", path.text);
    int lines = 0, matches = 0;
    for (char line[1024]; fgets(line, sizeof line, file);)
        if (line[0] != '#') {
            lines++;
            matches += line_matches(model, line);
        }
    fclose(file);
    assert_int_equal(lines, VECTORS);
    return matches;
}

static void every_vector_matches(void **state) {
    (void)state;
    int matches = 0;
    for (published_card card = 0; card < CARD_COUNT; card++)
        for (number_format format = 0; format < FORMAT_COUNT; format++)
            if (published_model(card, format))
                matches += count_matches(card, published_model(card, format));
    assert_int_equal(matches, 9 * VECTORS);
}

static void assert_neighbours_fail(published_card card, const unit_model *right) {
    unit_model wrong[] = {*right, *right, *right, *right, *right, *right, *right};
    wrong[0].alignment_bits++;
    wrong[1].alignment_bits--;
    wrong[2].block = 2;
    wrong[3].result_bits--;
    wrong[4].result_rounding = ROUND_NEAREST_EVEN;
    wrong[5].alignment_rounding = ROUND_DOWN;
    wrong[6].normalises_products = true;
    for (size_t i = 0; i < COUNT_OF(wrong); i++)
        require(count_matches(card, &wrong[i]) < VECTORS, "change %zu passes for %s %s", i,
                published_card_name(card), format_describe(right->format).name);
}

static void wrong_parameters_do_not_pass(void **state) {
    (void)state;
    for (published_card card = 0; card < CARD_COUNT; card++)
        for (number_format format = 0; format < FORMAT_COUNT; format++)
            if (published_model(card, format))
                assert_neighbours_fail(card, published_model(card, format));
}

int main(void) {
    folder = getenv("HEADROOM_TEST_DATA");
    if (!folder || !*folder) {
        fputs("HEADROOM_TEST_DATA is not set\n", stderr);
        return EXIT_SKIPPED;
    }
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_vector_matches),
        cmocka_unit_test(wrong_parameters_do_not_pass),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
