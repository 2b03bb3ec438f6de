! Sums whose exact values are known, and which ordinary addition gets wrong.
module check_sums
    use checking
    use job
    implicit none
    private
    public :: run_sums

    real(real64), parameter :: LARGE = 2.0_real64**100

contains

    logical function equals(total, exact)
        type(hr_sum), intent(in) :: total
        integer, intent(in) :: exact
        real(real64) :: rounded
        call hr_sum_round(total, rounded)
        equals = same(rounded, real(exact, real64))
    end function

    subroutine every_rank_and_kind()
        real(real64) :: x(128)
        real(real32) :: y(128)
        type(hr_sum) :: totals(7)
        integer :: i
        x = [LARGE, (real(i, real64), i=1, 126), -LARGE]
        y = real(x, real32)
        call hr_sum_add(totals(1), x)
        call hr_sum_add(totals(2), reshape(y, [2, 64]))
        call hr_sum_add(totals(3), reshape(x, [2, 2, 32]))
        call hr_sum_add(totals(4), reshape(y, [2, 2, 2, 16]))
        call hr_sum_add(totals(5), reshape(x, [2, 2, 2, 2, 8]))
        call hr_sum_add(totals(6), reshape(y, [2, 2, 2, 2, 2, 4]))
        call hr_sum_add(totals(7), reshape(x, [2, 2, 2, 2, 2, 2, 2]))
        do i = 1, 7
            call expect(equals(totals(i), 63*127), 'a sum that cancels, in each rank')
        end do
    end subroutine

    subroutine scalars_merging_and_clearing()
        type(hr_sum) :: total, other
        real(real64) :: none(0)
        call hr_sum_add(total, LARGE)
        call hr_sum_add(total, 3.0_real32)
        call hr_sum_add(total, none)
        call hr_sum_add(other, -LARGE)
        call hr_sum_merge(total, other)
        call expect(equals(total, 3), 'scalars, an empty array and a merge')
        total = hr_sum()
        call expect(equals(total, 0), 'hr_sum() is empty')
    end subroutine

    ! (a + 1) (a - 1) - a a, where the first product does not fit the type.
    subroutine dot_products()
        real(real64), parameter :: a = 2.0_real64**40
        real(real32), parameter :: b = 2.0_real32**20
        type(hr_sum) :: total
        call hr_sum_dot(total, [a + 1, a], [a - 1, -a])
        call expect(equals(total, -1), 'products of real64 are exact')
        call hr_sum_dot(total, reshape([b + 1, b], [1, 2]), reshape([b - 1, -b], [1, 2]))
        call expect(equals(total, -2), 'products of real32 are exact')
    end subroutine

    ! Through a real64 this would be a tie, and go down.
    subroutine rounding_once_to_real32()
        type(hr_sum) :: total
        real(real32) :: rounded
        call hr_sum_add(total, [1.0_real64, 2.0_real64**(-24), 2.0_real64**(-80)])
        call hr_sum_round(total, rounded)
        call expect(same(rounded, 1 + epsilon(rounded)), 'one rounding to real32')
    end subroutine

    subroutine over_the_ranks()
        type(hr_sum) :: one, list(3)
        if (rank == 0) call hr_sum_add(one, LARGE)
        if (rank == ranks - 1) call hr_sum_add(one, -LARGE)
        call hr_sum_add(one, real(rank + 1, real64))
        list = one
        call hr_sum_add(list(3), 1.0_real64)
        call hr_sum_allreduce(one, comm)
        call hr_sum_allreduce(list(1:3:2), comm)
        call expect(equals(one, ranks*(ranks + 1)/2), 'an all-reduce')
        call expect(equals(list(1), ranks*(ranks + 1)/2), 'the first of a batch')
        call expect(equals(list(3), ranks*(ranks + 3)/2), 'the last of a batch')
    end subroutine

    subroutine refusals()
        type(hr_sum) :: total
        type(hr_comm) :: never_made
        real(real64) :: x(4, 3)
        x = 1
        call hr_sum_add(total, x(2:3, :), stat=stat, errmsg=errmsg)
        call expect_refusal('hr_sum_add: `x` is not contiguous')
        call hr_sum_dot(total, x(:3, 1), x(1, :), stat=stat, errmsg=errmsg)
        call expect_refusal('hr_sum_dot: `y` is not contiguous')
        call hr_sum_dot(total, x, transpose(x) + 0, stat=stat, errmsg=errmsg)
        call expect_refusal('`x` has the shape (4, 3), but `y` has (3, 4)')
        call hr_sum_allreduce(total, never_made, stat, errmsg)
        call expect_refusal('`comm` has not been set up')
        call expect(equals(total, 0), 'a refused call adds nothing')
        errmsg = 'as before'
        call hr_sum_add(total, (x(2:3, :)), stat=stat, errmsg=errmsg)
        call expect(stat == HR_OK .and. errmsg == 'as before', 'success leaves errmsg alone')
        call expect(equals(total, 6), 'a section in parentheses is a copy')
    end subroutine

    subroutine run_sums()
        call every_rank_and_kind()
        call scalars_merging_and_clearing()
        call dot_products()
        call rounding_once_to_real32()
        if (allocated(comm)) call over_the_ranks()
        call refusals()
    end subroutine
end module
