! plain.f90 with Headroom's exchange and sum: stencil_ported_fortran [FILE]
program ported
    use mpi_f08
    use headroom
    use headroom_mpi
    use problem
    implicit none
    type(hr_comm) :: comm
    type(hr_pattern) :: pattern
    type(hr_domain_info) :: mine
    type(hr_halo) :: halo
    type(hr_sum) :: total
    real(wp), allocatable, target :: u(:, :)
    real(wp) :: heat
    integer :: n(2), step, j

    call MPI_Init()
    call hr_comm_from_mpi(comm, MPI_COMM_WORLD)
    call hr_pattern_from_blocks(pattern, GRID, ghosts=[1, 1], periodic=[.true., .false.], comm=comm)
    call hr_pattern_describe(pattern, mine)
    call hr_halo_create(halo, pattern, hr_field(0.0_wp))
    n = mine%extent(:2)

    call first_field(mine%origin(:2), n, u)
    do step = 1, STEPS
        call hr_halo_exchange(halo, u)
        call diffuse(n, u)
    end do

    do j = 1, n(2)
        call hr_sum_add(total, u(1:n(1), j))
    end do
    call hr_sum_allreduce(total, comm)
    call hr_sum_round(total, heat)

    call save_grid(mine%origin(:2), u(1:n(1), 1:n(2)), heat)
    call hr_halo_destroy(halo)
    call hr_pattern_destroy(pattern)
    call hr_comm_destroy(comm)
    call MPI_Finalize()
end program
