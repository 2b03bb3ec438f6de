! The job of a build without MPI. An unallocated `comm` is an absent argument.
module job
    use headroom
    implicit none
    integer :: rank = 0, ranks = 1
    type(hr_comm), allocatable :: comm
contains
    subroutine job_start()
    end subroutine

    subroutine job_finish()
    end subroutine
end module
