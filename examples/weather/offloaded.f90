! weather.f90 with its fields on a GPU, and the same digits. It is built with either set of
! directives and its runtime_*.f90: mpirun -n 3 weather_openacc [cpu|cuda:N [headroom-first]]
module model
    use, intrinsic :: iso_fortran_env, only: int64, real32, real64
    use headroom
    use mesh, only: maxEdges
    use columns
    use runtime
    implicit none
    private
    public :: simulate

    type(hr_halo), public :: halo
    type(hr_stream), public :: stream
    type(hr_comm), public :: comm
    integer, public :: rank, cells, owned, interior

contains

    ! The dummies have explicit shapes, since gfortran 12 takes no allocatable in use_device.
    subroutine simulate(edges, near, theta, tracers)
        integer, intent(in) :: edges(owned), near(maxEdges, owned)
        real(real64), intent(inout), target :: theta(nLevels, cells)
        real(real32), intent(inout), target :: tracers(nTracers, nLevels, cells)
        real(real64) :: theta_next(nLevels, owned)
        real(real32) :: tracers_next(nTracers, nLevels, owned)
        integer :: step
        !$acc data copyin(edges, near) copy(theta, tracers) create(theta_next, tracers_next)
        !$omp target data map(to: edges, near) map(tofrom: theta, tracers) &
        !$omp     map(alloc: theta_next, tracers_next)
        call print_state(0, theta, tracers)
        do step = 1, nSteps
            call begin_exchange(theta, tracers)
            call mix(1, interior, edges, near, theta, tracers, theta_next, tracers_next)
            call hr_halo_end(halo, stream)
            !$ call hr_stream_wait(stream) ! OpenMP alone: a target region follows no stream
            call mix(interior + 1, owned, edges, near, theta, tracers, theta_next, tracers_next)
            call advance(owned, theta, tracers, theta_next, tracers_next)
        end do
        call print_state(nSteps, theta, tracers)
        !$omp end target data
        !$acc end data
    end subroutine

    subroutine begin_exchange(theta, tracers)
        real(real64), intent(inout), target :: theta(nLevels, cells)
        real(real32), intent(inout), target :: tracers(nTracers, nLevels, cells)
        !$acc host_data use_device(theta, tracers)
        !$omp target data use_device_addr(theta, tracers)
        call hr_halo_begin(halo, [hr_array(theta), hr_array(tracers)], stream)
        !$omp end target data
        !$acc end host_data
    end subroutine

    ! In GCC's OpenMP a thread is a warp, and only a simd loop uses more than one of its lanes.
    subroutine mix(first, last, edges, near, theta, tracers, theta_next, tracers_next)
        integer, value :: first, last
        integer, intent(in) :: edges(owned), near(maxEdges, owned)
        real(real64), intent(in) :: theta(nLevels, cells)
        real(real32), intent(in) :: tracers(nTracers, nLevels, cells)
        real(real64), intent(inout) :: theta_next(nLevels, owned)
        real(real32), intent(inout) :: tracers_next(nTracers, nLevels, owned)
        real(real64) :: heat
        real(real32) :: q
        integer :: cell, k, t, edge
        !$acc parallel loop gang vector collapse(2) private(heat, q, t, edge) async(queue) &
        !$acc     present(edges, near, theta, tracers, theta_next, tracers_next)
        !$omp target teams distribute parallel do private(k)
        do cell = first, last
            !$omp simd private(heat, q, t, edge)
            do k = 1, nLevels
                heat = theta(k, cell)
                do edge = 1, edges(cell)
                    heat = heat + (theta(k, near(edge, cell)) - theta(k, cell))/8
                end do
                theta_next(k, cell) = heat
                do t = 1, nTracers
                    q = tracers(t, k, cell)
                    do edge = 1, edges(cell)
                        q = q + (tracers(t, k, near(edge, cell)) - tracers(t, k, cell))/8
                    end do
                    tracers_next(t, k, cell) = q
                end do
            end do
        end do
    end subroutine

    subroutine advance(last, theta, tracers, theta_next, tracers_next)
        integer, value :: last
        real(real64), intent(inout) :: theta(nLevels, cells)
        real(real32), intent(inout) :: tracers(nTracers, nLevels, cells)
        real(real64), intent(in) :: theta_next(nLevels, owned)
        real(real32), intent(in) :: tracers_next(nTracers, nLevels, owned)
        integer :: cell, k, t
        !$acc parallel loop gang vector collapse(2) private(t) async(queue) &
        !$acc     present(theta, tracers, theta_next, tracers_next)
        !$omp target teams distribute parallel do private(k)
        do cell = 1, last
            !$omp simd private(t)
            do k = 1, nLevels
                theta(k, cell) = theta_next(k, cell)
                do t = 1, nTracers
                    tracers(t, k, cell) = tracers_next(t, k, cell)
                end do
            end do
        end do
    end subroutine

    ! The sums are added up on the device, and only they come back.
    subroutine print_state(step, theta, tracers)
        integer, intent(in) :: step
        real(real64), intent(in), target :: theta(nLevels, cells)
        real(real32), intent(in), target :: tracers(nTracers, nLevels, cells)
        type(hr_sum), target :: totals(2)
        integer(int64) :: checksums(2)
        totals = hr_sum()
        !$acc data copy(totals)
        !$acc host_data use_device(theta, tracers, totals)
        !$omp target data map(tofrom: totals)
        !$omp target data use_device_addr(theta, tracers, totals)
        call hr_sum_add(totals(1), theta(:, :owned), stream)
        call hr_sum_dot(totals(2), tracers(:, :, :owned), tracers(:, :, :owned), stream)
        call hr_halo_checksum(halo, [hr_array(theta), hr_array(tracers)], checksums, stream)
        call hr_stream_wait(stream)
        !$omp end target data
        !$omp end target data
        !$acc end host_data
        !$acc end data
        call hr_sum_allreduce(totals, comm)
        if (rank == 0) call print_line(step, totals, checksums)
    end subroutine
end module

program offloaded
    use, intrinsic :: iso_fortran_env, only: error_unit, real32, real64
    use mpi_f08
    use headroom
    use headroom_mpi
    use mesh
    use columns
    use runtime
    use model
    implicit none
    integer :: nEdgesOnCell(nCells), cellsOnCell(maxEdges, nCells), part(nCells), ranks
    integer, allocatable :: edges(:), near(:, :)
    real(real64), allocatable, target :: theta(:, :)
    real(real32), allocatable, target :: tracers(:, :, :)
    type(hr_device) :: device
    type(hr_pattern) :: pattern
    type(hr_domain_info) :: mine

    call MPI_Init()
    call MPI_Comm_rank(MPI_COMM_WORLD, rank)
    call MPI_Comm_size(MPI_COMM_WORLD, ranks)
    call start_both()
    call read_mesh(nEdgesOnCell, cellsOnCell)
    call read_partition(ranks, part)

    call hr_comm_from_mpi(comm, MPI_COMM_WORLD)
    call hr_pattern_from_graph(pattern, nEdgesOnCell, cellsOnCell, part, comm)
    call hr_pattern_describe(pattern, mine)
    call hr_halo_create(halo, pattern, [hr_field(0.0_real64, levels=nLevels), &
                                        hr_field(0.0_real32, levels=nTracers*nLevels)], device)
    call renumber(mine, nEdgesOnCell, cellsOnCell, edges, near)
    call first_state(mine, theta, tracers)
    cells = mine%cells
    owned = mine%owned
    interior = mine%interior
    call simulate(edges, near, theta, tracers)

    call hr_halo_destroy(halo)
    call hr_stream_destroy(stream)
    call hr_device_close(device)
    call hr_pattern_destroy(pattern)
    call hr_comm_destroy(comm)
    call MPI_Finalize()

contains

    ! Either may start first. A program needs only one of the two orders.
    subroutine start_both()
        character(32) :: name, order
        call get_command_argument(1, name)
        call get_command_argument(2, order)
        if (name == '') name = 'cuda:0'
        if (order /= '' .and. order /= 'headroom-first') call give_up('unknown order '//order, 2)
        if (order == '') call start_runtime_on(name)
        call hr_device_open(device, name)
        call hr_device_make_current(device)
        if (order /= '') call start_runtime_on(name)
        call share_stream(stream, device)
    end subroutine

    subroutine start_runtime_on(name)
        character(*), intent(in) :: name
        integer :: gpu, bad
        gpu = -1
        bad = 1
        if (index(name, 'cuda:') == 1) read (name(6:), *, iostat=bad) gpu
        if (name /= 'cpu' .and. (bad /= 0 .or. gpu < 0)) call give_up('unknown device '//name, 2)
        if (.not. runtime_starts(gpu)) call give_up(runtime_name//' cannot run on '//name, 5)
    end subroutine

    subroutine give_up(why, status)
        character(*), intent(in) :: why
        integer, intent(in) :: status
        write (error_unit, '(2a)') 'weather: ', trim(why)
        call MPI_Abort(MPI_COMM_WORLD, status)
    end subroutine
end program
