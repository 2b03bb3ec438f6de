#include "probes/halo/graph.h"
#include "support/check.h"
#include "support/text.h"

static cell_graph graph;

static outcome load_bytes(const char *text, size_t bytes) {
    FILE *stream = fmemopen((void *)text, bytes, "r");
    assert_non_null(stream);
    graph_destroy(&graph);
    const outcome result = graph_read(stream, "g", &graph);
    fclose(stream);
    return result;
}

static outcome load(const char *text) {
    return load_bytes(text, strlen(text));
}

/* The path 1 - 2 - 4, and vertex 3 alone. */
static void every_spelling_gives_one_graph(void **state) {
    (void)state;
    const int64_t offsets[] = {0, 1, 3, 3, 4};
    const int32_t neighbours[] = {1, 0, 3, 1};
    const char *const spellings[] = {
        "4 2\n2\n1 4\n\n2\n",
        "4 2\n2\n1 4\n\n2",
        "4 2\r\n2\r\n1 4\r\n\r\n2\r\n",
        "4 2\r2\r1 4\r\r2\r",
        "\xef\xbb\xbf% from Notepad\n4 2\n2\n1 4\n\n2\n",
        "  4\t2 \n\t2\t\n 1 \t 4  \n \t\n+2\n",
        "%a\n%\n4 2\n% 9 9\n2\n1 4\n%\n\n%\n2\n% end",
        "4 2\n2\n1 4\n % an indented comment is a vertex\n2\n",
        "4 2 the header\n2 first 7\n1 4% 9\nnone\n2;\n",
        "4 2\n2\n1 4\n\n2\n\n9 9 9\nanything\n",
        "4 2 0\n2\n1 4\n\n2\n",
        "4 2 000 0\n2\n1 4\n\n2\n",
        "4 2 1\n2 5\n1 5 4 6\n\n2 6\n",
        "4 2 001\n2 5\n1 5 4 6\n\n2 6\n",
        "4 2 10\n7 2\n0 1 4\n9\n1 2\n",
        "4 2 010 2\n7 7 2\n0 0 1 4\n9 9\n1 1 2\n",
        "4 2 11\n7 2 5\n0 1 5 4 6\n9\n1 2 6\n",
        "4 2 100\n7 2\n0 1 4\n9\n1 2\n",
        "4 2 101\n7 2 5\n0 1 5 4 6\n9\n1 2 6\n",
        "4 2 110\n7 8 2\n0 0 1 4\n9 9\n1 1 2\n",
        "4 2 111 2\n1 2 3 2 5\n4 5 6 1 5 4 6\n7 8 9\n10 11 12 2 6\n",
    };
    for (size_t i = 0; i < COUNT_OF(spellings); i++) {
        require(load(spellings[i]) == OUTCOME_OK, "%zu: %s", i, failure_message());
        assert_int_equal(graph.cells, 4);
        assert_memory_equal(graph.offsets, offsets, sizeof offsets);
        assert_memory_equal(graph.neighbours, neighbours, sizeof neighbours);
    }
    assert_memory_equal(graph.sizes, ((int32_t[]){1, 4, 7, 10}), 16);
    assert_memory_equal(graph.weights, ((int32_t[]){2, 3, 5, 6, 8, 9, 11, 12}), 32);
    assert_memory_equal(graph.edge_weights, ((int32_t[]){5, 5, 6, 6}), 16);
}

static void faults_are_named_with_their_line(void **state) {
    (void)state;
    const char *const cases[][2] = {
        {"% only\n", "g:1: the file ends before its header"},
        {"\n2 1\n2\n1\n", "g:1: the line is blank"},
        {"%\nCDF\n", "g:2: a METIS graph begins with"},
        {"2\n2\n1\n", "g:1: a METIS graph begins with"},
        {"0 1\n", "g:1: the header gives 0 vertices"},
        {"2147483648 1\n", "g:1: the header gives 2147483648 vertices"},
        {"99999999999999999999 1\n", "g:1: a number is too large"},
        {"2147483647 9999999999999\n2\n1\n", "g:3: the file ends after 2 of the 2147483647"},
        {"2 0\n\n\n", "g:1: the header gives 0 edges"},
        {"2 1 2\n2\n1\n", "g:1: the format is 2"},
        {"2 1 1000\n2\n1\n", "g:1: the format is 1000"},
        {"2 1 1 2\n2 1\n1 1\n", "g:1: the header counts vertex weights"},
        {"2 1 10 999999999\n", "g:1: 999999999 weights a vertex"},
        {"2 1\n1\n0\n", "g:3: vertex 2 lists 0, but vertices count from 1"},
        {"2 1\n3\n1\n", "g:2: vertex 1 lists 3, but"},
        {"2 1\n-2\n1\n", "g:2: vertex 1 lists -2, but"},
        {"3 1\n2\n1\n", "g:3: the file ends after 2 of the 3 vertices"},
        {"%\n3 3\n2\n1 3\n2\n", "g:2: the header gives 3 edges, but its 3 vertices have 2"},
        {"3 4\n2\n1 3\n2\n", "count each once"},
        {"3 2\n2\n%\n1 3\n1\n", "g:4: a one-way edge: vertex 2 lists 3, but vertex 3, on line 5"},
        {"3 2\r\n2\r\n1\r\n2\r\n", "g:4: a one-way edge: vertex 3 lists 2"},
        {"2 2\n2\n1 2\n", "g:3: vertex 2 lists itself"},
        {"3 3\n2 3 2\n1 1\n1\n", "g:2: vertex 1 lists 2 twice"},
        {"2 1 1\n2 4\n1 5\n", "g:2: the edge from vertex 1 to 2 weighs 4 here, but 5 on line 3"},
        {"2 1 1\n2 0\n1 0\n", "g:2: vertex 1 has an edge weight of 0"},
        {"2 1 1\n2 1\n1\n", "g:3: vertex 2 lacks an edge weight"},
        {"2 1 1\n2 1.5\n1 1.5\n", "g:2: '.' after 1: numbers must be whole"},
        {"3 2\n2\n1,3\n2\n", "g:3: ',' after 1"},
        {"2 1 10\n-1 2\n1 1\n", "g:2: vertex 1 has a weight of -1"},
        {"2 1 100\n1 2\n\n", "g:3: vertex 2 lacks a size"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        require(load(cases[i][0]) == OUTCOME_BAD_INPUT, "%s is taken", cases[i][0]);
        assert_contains(failure_message(), cases[i][1]);
    }
    assert_int_equal(load_bytes("2\0 \0001\0", 6), OUTCOME_BAD_INPUT);
    assert_contains(failure_message(), "g:1: a zero byte");
}

/* A search of the hub's list for each spoke would take minutes. */
static void a_star_of_a_million_reads_at_once(void **state) {
    (void)state;
    enum { SPOKES = 1000000 };
    char *text = NULL;
    size_t bytes = 0;
    FILE *out = open_memstream(&text, &bytes);
    fprintf(out, "%d %d\n", SPOKES + 1, SPOKES);
    for (int i = 0; i < SPOKES; i++)
        fprintf(out, "%d ", i + 2);
    for (int i = 0; i < SPOKES; i++)
        fputs("\n1", out);
    fclose(out);
    assert_ok(load_bytes(text, bytes));
    assert_int_equal(graph.offsets[1], SPOKES);
    assert_int_equal(graph.offsets[SPOKES + 1], 2 * SPOKES);
    free(text);
}

static outcome load_parts(const char *text, int32_t parts[4], int32_t *count) {
    FILE *stream = fmemopen((void *)text, strlen(text), "r");
    assert_non_null(stream);
    const outcome result = partition_read(stream, "p", 4, parts, count);
    fclose(stream);
    return result;
}

static void partitions_read_or_are_refused(void **state) {
    (void)state;
    const char *const spellings[] = {"0\n2\n2\n0\n", "0\r\n2\r\n2\r\n0",
                                     "% c\n 0\t\n2\n\n2\n0\n\n"};
    const char *const faults[][2] = {
        {"0\n1\n1\n", "p:3: the partition ends after 3 cells, but the graph has 4"},
        {"0\n1\n1\n0\n\n1\n", "p:6: the partition goes on past the graph's 4 cells"},
        {"0\n-1\n1\n0\n", "p:2: part -1"},
        {"0\n1\n4\n0\n", "p:3: part 4"},
        {"1 0\n2 0\n3 1\n4 1\n", "p:1: a partition has one number a line"},
        {"part\n0\n0\n1\n1\n", "p:1: a partition has one number a line"},
        {"0\n0.5\n1\n1\n", "p:2: '.' after 0"},
    };
    int32_t parts[4], count = 0;
    for (size_t i = 0; i < COUNT_OF(spellings); i++) {
        memset(parts, 1, sizeof parts);
        assert_ok(load_parts(spellings[i], parts, &count));
        assert_memory_equal(parts, ((int32_t[]){0, 2, 2, 0}), sizeof parts);
        assert_int_equal(count, 3);
    }
    for (size_t i = 0; i < COUNT_OF(faults); i++) {
        assert_int_equal(load_parts(faults[i][0], parts, &count), OUTCOME_BAD_INPUT);
        assert_contains(failure_message(), faults[i][1]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_spelling_gives_one_graph),
        cmocka_unit_test(faults_are_named_with_their_line),
        cmocka_unit_test(a_star_of_a_million_reads_at_once),
        cmocka_unit_test(partitions_read_or_are_refused),
    };
    const int failed = cmocka_run_group_tests(tests, NULL, NULL);
    graph_destroy(&graph);
    return failed;
}
