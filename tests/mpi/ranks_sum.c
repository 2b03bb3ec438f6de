/* A batch of sums over the ranks, against MPFR. Run by test_ranks.py. */
#include "../../app/support/random.h"
#include "support/check.h"

#include <float.h>
#include <headroom/mpi.h>
#include <headroom/sum.h>
#include <mpfr.h>

enum { COUNT = 3001, BATCH = 40 };

static int rank, ranks, all_reduces;

/* Counted through MPI's profiling interface. */
__attribute__((visibility("default"))) int MPI_Allreduce(const void *sendbuf, void *recvbuf,
                                                         int count, MPI_Datatype datatype,
                                                         MPI_Op op, MPI_Comm comm) {
    all_reduces++;
    return PMPI_Allreduce(sendbuf, recvbuf, count, datatype, op, comm);
}

/* The spread of exponents grows from sum to sum, and in odd sums the terms cancel in pairs. */
static double term_of(uint64_t sum, uint64_t i) {
    const uint64_t twin = sum % 2 && i + 1 < COUNT ? i / 2 : i, spread = 1 + 50 * sum;
    const double size = ldexp(random_unit(sum, twin) - 0.5,
                              (int)(random_bits(sum + 99, twin) % spread - spread / 2));
    return sum % 2 && i % 2 ? -size : size;
}

static double by_mpfr(uint64_t sum) {
    mpfr_t total;
    mpfr_init2(total, 2300);
    mpfr_set_zero(total, 1);
    for (uint64_t i = 0; i < COUNT; i++)
        mpfr_add_d(total, total, term_of(sum, i), MPFR_RNDN);
    const double exact = mpfr_get_d(total, MPFR_RNDN);
    mpfr_clear(total);
    return exact;
}

static void one_all_reduce_serves_a_batch(void **state) {
    static hr_sum sums[BATCH];
    double results[BATCH];
    for (uint64_t s = 0; s < BATCH; s++) {
        for (uint64_t i = 0; i < COUNT; i++) {
            const double term = term_of(s, i);
            if (random_bits(s + 7, i) % (uint64_t)ranks == (uint64_t)rank)
                assert_hr(hr_sum_add(NULL, &sums[s], &term, 1));
        }
    }
    all_reduces = 0;
    assert_hr(hr_sum_allreduce(*state, sums, BATCH));
    assert_int_equal(all_reduces, 1);
    assert_hr(hr_sum_round(NULL, sums, BATCH, results));
    for (uint64_t s = 0; s < BATCH; s++)
        assert_near(results[s], by_mpfr(s), 0);
}

static void what_is_not_finite_reaches_every_rank(void **state) {
    hr_sum sums[3] = {{{0}}};
    double results[3];
    const double first[] = {INFINITY, INFINITY, DBL_MAX * (ranks > 1)},
                 last[] = {1, -INFINITY, -DBL_MAX * (ranks > 1)};
    for (int s = 0; s < 3; s++) {
        for (int again = 0; again < 3; again++) {
            assert_hr(hr_sum_add(NULL, &sums[s], &first[s], rank == 0));
            assert_hr(hr_sum_add(NULL, &sums[s], &last[s], rank == ranks - 1));
        }
    }
    assert_hr(hr_sum_allreduce(*state, sums, 3));
    assert_hr(hr_sum_round(NULL, sums, 3, results));
    assert_true(results[0] == INFINITY && isnan(results[1]) && results[2] == 0);
}

static void set_up_fails_on_all_ranks_together(void **state) {
    (void)state;
    hr_comm *comm = NULL;
    assert_int_equal(hr_comm_from_mpi(MPI_COMM_WORLD, rank == ranks - 1 ? NULL : &comm),
                     HR_ERROR_COMM);
    assert_null(comm);
    assert_int_equal(hr_comm_from_mpi(MPI_COMM_NULL, &comm), HR_ERROR_ARGUMENT);
    assert_contains(hr_error_message(), "intracommunicator");
}

int main(int argc, char **argv) {
    hr_comm *comm = NULL;
    if (hr_comm_from_mpi(MPI_COMM_WORLD, &comm) != HR_ERROR_ARGUMENT)
        return EXIT_FAILURE;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    if (hr_comm_from_mpi(MPI_COMM_WORLD, &comm) != HR_OK)
        MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_prestate(one_all_reduce_serves_a_batch, comm),
        cmocka_unit_test_prestate(what_is_not_finite_reaches_every_rank, comm),
        cmocka_unit_test(set_up_fails_on_all_ranks_together),
    };
    const int failures = cmocka_run_group_tests(tests, NULL, NULL);
    hr_comm_destroy(comm);
    MPI_Finalize();
    return failures ? EXIT_FAILURE : EXIT_SUCCESS;
}
