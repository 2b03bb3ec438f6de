! plain.c in Fortran: stencil_plain_fortran [FILE]
program plain
    use mpi_f08
    use problem
    implicit none
    type(MPI_Comm) :: cart
    real(wp), allocatable :: u(:, :)
    real(wp) :: heat
    integer :: ranks, split(2), place(2), origin(2), n(2), step
    logical :: periodic(2)

    call MPI_Init()
    call MPI_Comm_size(MPI_COMM_WORLD, ranks)
    split = 0
    call MPI_Dims_create(ranks, 2, split)
    call MPI_Cart_create(MPI_COMM_WORLD, 2, split, [.true., .false.], .false., cart)
    call MPI_Cart_get(cart, 2, split, periodic, place)
    origin = GRID*place/split + 1
    n = GRID*(place + 1)/split + 1 - origin

    call first_field(origin, n, u)
    do step = 1, STEPS
        call shift(0, -1, u(1, 1:n(2)), u(n(1) + 1, 1:n(2)))
        call shift(0, +1, u(n(1), 1:n(2)), u(0, 1:n(2)))
        call shift(1, -1, u(1:n(1), 1), u(1:n(1), n(2) + 1))
        call shift(1, +1, u(1:n(1), n(2)), u(1:n(1), 0))
        call diffuse(n, u)
    end do

    call MPI_Allreduce(sum(u(1:n(1), 1:n(2))), heat, 1, MPI_DOUBLE_PRECISION, MPI_SUM, cart)
    call save_grid(origin, u(1:n(1), 1:n(2)), heat)
    call MPI_Comm_free(cart)
    call MPI_Finalize()

contains

    subroutine shift(axis, way, edge, ghosts)
        integer, intent(in) :: axis, way
        real(wp), intent(in), contiguous :: edge(:)
        real(wp), intent(inout), contiguous :: ghosts(:)
        integer :: from, to
        call MPI_Cart_shift(cart, axis, way, from, to)
        call MPI_Sendrecv(edge, size(edge), MPI_DOUBLE_PRECISION, to, 0, ghosts, size(ghosts), &
                          MPI_DOUBLE_PRECISION, from, 0, cart, MPI_STATUS_IGNORE)
    end subroutine
end program
