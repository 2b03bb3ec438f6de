! Assertions, and the mesh that most checks use.
module checking
    use, intrinsic :: iso_fortran_env, only: error_unit, int32, int64, real32, real64
    use headroom
    implicit none

    ! A ring of cells. Each domain owns OWNED, and then has the cell before and the cell after.
    integer, parameter :: OWNED = 5, CELLS = OWNED + 2

    integer :: checks = 0, stat = -1
    character(600) :: errmsg = ''

    interface same
        module procedure same_real64, same_real32
    end interface

contains

    subroutine expect(condition, what)
        logical, intent(in) :: condition
        character(*), intent(in) :: what
        checks = checks + 1
        if (condition) return
        write (error_unit, '(2a)') 'failed: ', what
        error stop 3
    end subroutine

    ! The last call, given `stat` and `errmsg`, failed so.
    subroutine expect_failure(status, words)
        integer, intent(in) :: status
        character(*), intent(in) :: words
        call expect(stat == status .and. index(errmsg, words) > 0, &
                    'the status and "'//words//'", in "'//trim(errmsg)//'"')
        stat = -1
        errmsg = ''
    end subroutine

    subroutine expect_refusal(words)
        character(*), intent(in) :: words
        call expect_failure(HR_ERROR_ARGUMENT, words)
    end subroutine

    elemental logical function same_real64(a, b)
        real(real64), intent(in) :: a, b
        same_real64 = transfer(a, 0_int64) == transfer(b, 0_int64)
    end function

    elemental logical function same_real32(a, b)
        real(real32), intent(in) :: a, b
        same_real32 = transfer(a, 0_int32) == transfer(b, 0_int32)
    end function

    function ring_ids(domain, domains) result(ids)
        integer, intent(in) :: domain, domains
        integer :: ids(CELLS), i
        ids = 1 + modulo(OWNED*domain + [(i, i=0, OWNED - 1), -1, OWNED], OWNED*domains)
    end function

    ! One domain for each rank.
    subroutine make_ring(pattern, ids)
        use job, only: comm, rank, ranks
        type(hr_pattern), intent(out) :: pattern
        integer, intent(out) :: ids(CELLS)
        ids = ring_ids(rank, ranks)
        call hr_pattern_from_ids(pattern, hr_domain(ids, owned=OWNED), comm)
    end subroutine

    ! What q(levels, cells, slabs) holds after an exchange, in memory order.
    function fresh(ids, levels, slabs) result(values)
        integer, intent(in) :: ids(:), levels, slabs
        integer :: values(levels*size(ids)*slabs), l, c, s
        values = [(((1000*ids(c) + 40*s + l, l=1, levels), c=1, size(ids)), s=1, slabs)]
    end function

    ! The same before it, on the ring.
    function stale(ids, levels, slabs) result(values)
        integer, intent(in) :: ids(CELLS), levels, slabs
        integer :: values(levels*CELLS*slabs)
        values = fresh([ids(:OWNED), -1, -1], levels, slabs)
    end function
end module
