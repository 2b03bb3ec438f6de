! What the two Fortran programs share. It is the problem of problem.h, and gives the same bits.
module problem
    use, intrinsic :: iso_fortran_env, only: wp => real64
    use mpi_f08
    implicit none
    private
    public :: wp, first_field, diffuse, save_grid

    integer, parameter, public :: GRID(2) = [61, 47], STEPS = 50

contains

    ! A block of n(1) x n(2) cells, whose first is `origin` in the grid, with its ghosts.
    subroutine first_field(origin, n, u)
        integer, intent(in) :: origin(2), n(2)
        real(wp), allocatable, intent(out) :: u(:, :)
        integer :: i, j
        allocate (u(0:n(1) + 1, 0:n(2) + 1), source=0.0_wp)
        do j = 1, n(2)
            do i = 1, n(1)
                u(i, j) = mod((origin(1) + i - 1)**2 + 7*(origin(2) + j - 1), 23)/23.0_wp
            end do
        end do
    end subroutine

    subroutine diffuse(n, u)
        integer, intent(in) :: n(2)
        real(wp), intent(inout) :: u(0:, 0:)
        associate (nx => n(1), ny => n(2))
            u(1:nx, 1:ny) = 0.2_wp*(((u(0:nx - 1, 1:ny) + u(2:nx + 1, 1:ny)) + &
                                     (u(1:nx, 0:ny - 1) + u(1:nx, 2:ny + 1))) + u(1:nx, 1:ny))
        end associate
    end subroutine

    ! Rank 0 prints the heat, and writes the whole grid as raw reals if the command names a file.
    subroutine save_grid(origin, owned, heat)
        integer, intent(in) :: origin(2)
        real(wp), intent(in) :: owned(:, :), heat
        real(wp) :: mine(GRID(1), GRID(2)), whole(GRID(1), GRID(2))
        character(4096) :: path
        integer :: last(2), rank, file
        last = origin + shape(owned) - 1
        mine = 0
        mine(origin(1):last(1), origin(2):last(2)) = owned
        call MPI_Reduce(mine, whole, size(mine), MPI_DOUBLE_PRECISION, MPI_SUM, 0, MPI_COMM_WORLD)
        call MPI_Comm_rank(MPI_COMM_WORLD, rank)
        if (rank == 0) print '(a, g0.17)', 'heat ', heat
        if (rank /= 0 .or. command_argument_count() == 0) return
        call get_command_argument(1, path)
        open (newunit=file, file=path, access='stream', status='replace')
        write (file) whole
        close (file)
    end subroutine
end module
