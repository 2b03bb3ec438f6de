! The same calls for each of MPI's Fortran bindings, on two ranks. The including program declares
! `requests`, `statuses` and `file`.
integer :: rank, other, i, error, got, provided
integer, parameter :: parts(2) = [3, 5], starts(2) = [0, 8]
double precision :: sent(16) = 1, received(16) = 0

call MPI_Init_thread(MPI_THREAD_SINGLE, provided, error)
call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
other = 1 - rank
do i = 1, 10
    call MPI_Sendrecv(rank, 1, MPI_INTEGER, other, 0, got, 1, MPI_INTEGER, other, 0, &
                      MPI_COMM_WORLD, MPI_STATUS_IGNORE, error)
end do
if (got /= other .or. error /= MPI_SUCCESS) error stop 'the exchange failed'
call MPI_Allreduce(MPI_IN_PLACE, sent, 6, MPI_DOUBLE_PRECISION, MPI_SUM, MPI_COMM_WORLD, error)
if (nint(sent(6)) /= 2) error stop 'the sum is wrong'
call MPI_Gatherv(sent, parts(rank + 1), MPI_DOUBLE_PRECISION, received, parts, starts, &
                 MPI_DOUBLE_PRECISION, 1, MPI_COMM_WORLD, error)
call MPI_Barrier(MPI_COMM_WORLD, error)

call MPI_Recv_init(received, 4, MPI_DOUBLE_PRECISION, other, 0, MPI_COMM_WORLD, requests(1), error)
call MPI_Send_init(sent, 4, MPI_DOUBLE_PRECISION, other, 0, MPI_COMM_WORLD, requests(2), error)
do i = 1, 3
    call MPI_Startall(2, requests, error)
    call MPI_Waitall(2, requests, statuses, error)
end do
call MPI_Request_free(requests(1), error)
call MPI_Request_free(requests(2), error)

call MPI_File_open(MPI_COMM_WORLD, 'from fortran', MPI_MODE_CREATE + MPI_MODE_WRONLY, &
                   MPI_INFO_NULL, file, error)
call MPI_File_close(file, error)
call MPI_Finalize(error)
