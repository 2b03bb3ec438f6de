! The job of a build with MPI.
module job
    use mpi_f08
    use headroom
    use headroom_mpi
    implicit none
    private
    public :: job_start, job_finish
    integer, public :: rank, ranks
    type(hr_comm), allocatable, public :: comm
contains
    subroutine job_start()
        call MPI_Init()
        call MPI_Comm_rank(MPI_COMM_WORLD, rank)
        call MPI_Comm_size(MPI_COMM_WORLD, ranks)
        allocate (comm)
        call hr_comm_from_mpi(comm, MPI_COMM_WORLD)
    end subroutine

    subroutine job_finish()
        call hr_comm_destroy(comm)
        call MPI_Finalize()
    end subroutine
end module
