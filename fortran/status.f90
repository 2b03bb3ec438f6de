! Failures. With `stat` a call returns them, and without it the program stops, as for ALLOCATE.
module headroom_status_
    use, intrinsic :: iso_fortran_env, only: error_unit
    use headroom_c_api_
    implicit none
    private
    public :: report, refused, refused_together, unset, from_c, decimal, narrow

    integer, parameter, public :: HR_OK = 0, HR_ERROR_ARGUMENT = 1, HR_ERROR_MEMORY = 2, &
        HR_ERROR_UNAVAILABLE = 3, HR_ERROR_DEVICE = 4, HR_ERROR_COMM = 5, HR_ERROR_STALE = 6

    ! A problem is what is wrong with a call's arguments, or blank. It has a fixed length so that a
    ! good call allocates nothing.
    integer, parameter, public :: PROBLEM_LENGTH = 256

    interface decimal
        module procedure decimal_32, decimal_64
    end interface

contains

    subroutine fail(status, message, stat, errmsg)
        integer, intent(in) :: status
        character(*), intent(in) :: message
        integer, intent(out), optional :: stat
        character(*), intent(inout), optional :: errmsg
        if (present(errmsg)) errmsg = message
        if (present(stat)) then
            stat = status
        else
            write (error_unit, '(2a)') 'headroom: ', message
            flush (error_unit)
            error stop 1
        end if
    end subroutine

    ! Passes on what a C function has just returned.
    subroutine report(status, stat, errmsg)
        integer(c_int), intent(in) :: status
        integer, intent(out), optional :: stat
        character(*), intent(inout), optional :: errmsg
        if (present(stat)) stat = HR_OK
        if (status /= HR_OK) call fail(int(status), from_c(c_error_message()), stat, errmsg)
    end subroutine

    logical function refused(caller, problem, stat, errmsg)
        character(*), intent(in) :: caller, problem
        integer, intent(out), optional :: stat
        character(*), intent(inout), optional :: errmsg
        if (present(stat)) stat = HR_OK
        refused = problem /= ''
        if (refused) call fail(HR_ERROR_ARGUMENT, caller//': '//trim(problem), stat, errmsg)
    end function

    ! Before a collective call: if one rank turned back alone, the others would wait for ever.
    logical function refused_together(comm, caller, problem, stat, errmsg)
        type(c_ptr), intent(in) :: comm
        character(*), intent(in) :: caller, problem
        integer, intent(out), optional :: stat
        character(*), intent(inout), optional :: errmsg
        logical :: anywhere
        integer(c_int) :: status
        anywhere = problem /= ''
        status = on_any_rank(comm, anywhere)
        refused_together = anywhere .or. status /= HR_OK
        if (refused(caller, problem, stat, errmsg)) return
        call report(status, stat, errmsg)
        if (status == HR_OK .and. anywhere) &
            call fail(HR_ERROR_COMM, caller//': another rank''s arguments are wrong', stat, errmsg)
    end function

    ! An exact sum is the one reduction that a communicator offers.
    integer(c_int) function on_any_rank(comm, flag) result(status)
        type(c_ptr), intent(in) :: comm
        logical, intent(inout) :: flag
        type(hr_sum), target :: total(1)
        real(c_double), target :: ranks
        ranks = merge(1, 0, flag)
        status = c_sum_add(c_null_ptr, c_loc(total), c_loc(ranks), 1_c_int64_t)
        if (status == HR_OK) status = c_sum_allreduce(comm, total, 1_c_int64_t)
        if (status == HR_OK) &
            status = c_sum_round(c_null_ptr, c_loc(total), 1_c_int64_t, c_loc(ranks))
        flag = ranks > 0
    end function

    ! To C a null handle often means a default, which would hide a missing set-up call.
    function unset(handle, name) result(problem)
        type(c_ptr), intent(in) :: handle
        character(*), intent(in) :: name
        character(PROBLEM_LENGTH) :: problem
        problem = ''
        if (.not. c_associated(handle)) &
            problem = '`'//name//'` has not been set up, or has been destroyed'
    end function

    function from_c(address) result(text)
        type(c_ptr), intent(in) :: address
        character(:), allocatable :: text
        character(kind=c_char), pointer :: letters(:)
        integer :: i
        call c_f_pointer(address, letters, [c_strlen(address)])
        allocate (character(size(letters)) :: text)
        do i = 1, size(letters)
            text(i:i) = letters(i)
        end do
    end function

    function decimal_64(number) result(text)
        integer(c_int64_t), intent(in) :: number
        character(:), allocatable :: text
        character(20) :: digits
        write (digits, '(i0)') number
        text = trim(digits)
    end function

    function decimal_32(number) result(text)
        integer(c_int32_t), intent(in) :: number
        character(:), allocatable :: text
        text = decimal_64(int(number, c_int64_t))
    end function

    ! Default integers may have 64 bits. One that is too large must stay so, and not wrap.
    elemental integer(c_int32_t) function narrow(number)
        integer, intent(in) :: number
        integer, parameter :: most = huge(0_c_int32_t)
        narrow = int(max(-most, min(most, number)), c_int32_t)
    end function
end module
