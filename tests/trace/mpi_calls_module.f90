program through_module
    use mpi
    implicit none
    integer :: requests(2), statuses(MPI_STATUS_SIZE, 2), file
    include 'mpi_calls.inc'
end program
