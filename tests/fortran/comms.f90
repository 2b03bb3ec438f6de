! Communicators of both of MPI's Fortran modules, and those that cannot serve.
module with_integers
    use mpi
    use headroom
    use headroom_mpi
    implicit none
    private
    public :: by_parity
contains
    subroutine by_parity(comm, rank)
        type(hr_comm), intent(out) :: comm
        integer, intent(in) :: rank
        integer :: half, error
        call MPI_Comm_split(MPI_COMM_WORLD, mod(rank, 2), rank, half, error)
        call hr_comm_from_mpi(comm, half)
        call MPI_Comm_free(half, error)
    end subroutine
end module

program comms
    use mpi_f08
    use headroom_mpi
    use checking
    use with_integers
    implicit none
    type(hr_comm) :: comm
    integer :: rank, ranks

    call hr_comm_from_mpi(comm, MPI_COMM_WORLD, stat, errmsg)
    call expect_refusal('MPI is not running')
    call MPI_Init()
    call MPI_Comm_rank(MPI_COMM_WORLD, rank)
    call MPI_Comm_size(MPI_COMM_WORLD, ranks)
    call hr_comm_from_mpi(comm, MPI_COMM_NULL, stat, errmsg)
    call expect_refusal('intracommunicator')
    call hr_comm_from_mpi(comm, MPI_COMM_WORLD)
    call expect_members(ranks)
    call hr_comm_from_mpi(comm, MPI_COMM_SELF)
    call expect_members(1)
    call by_parity(comm, rank)
    call expect_members((ranks + 1 - mod(rank, 2))/2)
    print '(i0, a)', checks, ' checks passed'
    call MPI_Finalize()

contains

    subroutine expect_members(due)
        integer, intent(in) :: due
        type(hr_sum) :: total
        real(real64) :: members
        call hr_sum_add(total, 1.0_real64)
        call hr_sum_allreduce(total, comm)
        call hr_sum_round(total, members)
        call expect(nint(members) == due, 'the communicator''s members')
        call hr_comm_destroy(comm)
    end subroutine
end program
