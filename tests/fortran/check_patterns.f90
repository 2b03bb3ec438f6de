! Each way to make a pattern. The field holds ids, so a ghost shows whose value it got.
module check_patterns
    use checking
    use job
    implicit none
    private
    public :: run_patterns

    integer, parameter :: WIDTH = 6, HEIGHT = 5, GRID_CELLS = WIDTH*HEIGHT

contains

    subroutine exchange_once(pattern, q)
        type(hr_pattern), intent(inout) :: pattern
        integer, intent(inout), target :: q(:)
        type(hr_halo) :: halo
        call hr_halo_create(halo, pattern, hr_field(0))
        call hr_halo_exchange(halo, q)
        call hr_halo_destroy(halo)
        call hr_pattern_destroy(pattern)
    end subroutine

    subroutine ids_beyond_32_bits()
        type(hr_pattern) :: pattern
        type(hr_domain) :: domain
        type(hr_domain_info) :: info
        integer :: q(CELLS)
        domain = hr_domain(ring_ids(rank, ranks)*2_int64**40, OWNED)
        call hr_pattern_from_ids(pattern, domain, comm)
        call hr_pattern_describe(pattern, info)
        call expect(all([info%number, info%cells, info%owned, info%ghosts, info%neighbours] == &
                        [rank, CELLS, OWNED, 2, merge(2, 1, ranks > 2)]), 'the domain''s counts')
        call expect(all(info%ids == domain%ids), 'the ids come back')
        q = stale(ring_ids(rank, ranks), 1, 1)
        call exchange_once(pattern, q)
        call expect(all(q == fresh(ring_ids(rank, ranks), 1, 1)), 'ghosts by id')
    end subroutine

    ! A ghost of ring 200 comes first, and a spare cell last, as MPAS has one.
    subroutine rings_in_any_order()
        type(hr_pattern) :: pattern
        type(hr_domain) :: domain
        integer :: ids(CELLS), q(CELLS + 1)
        ids = cshift(ring_ids(rank, ranks), -1)
        domain = hr_domain([ids, 0], rings=[200, spread(0, 1, OWNED), 1, HR_RING_UNUSED])
        call hr_pattern_from_ids(pattern, domain, comm)
        q = [-1, ids(2:OWNED + 1), -1, -7]
        call exchange_once(pattern, q)
        call expect(all(q == [ids, -7]), 'ghosts by ring, and an unused cell')
    end subroutine

    subroutine owners_and_sources()
        type(hr_pattern) :: pattern
        type(hr_domain) :: domain
        type(hr_domain_info) :: info
        integer :: q(CELLS)
        domain = hr_domain(OWNED, owners=modulo([rank - 1, rank + 1], ranks), sources=[OWNED, 1])
        call hr_pattern_from_owners(pattern, domain, comm)
        call hr_pattern_describe(pattern, info)
        call expect(info%cells == CELLS .and. .not. allocated(info%ids), 'no ids were given')
        q = stale(ring_ids(rank, ranks), 1, 1)
        call exchange_once(pattern, q)
        call expect(all(q == fresh(ring_ids(rank, ranks), 1, 1)), 'ghosts by owner')
    end subroutine

    ! The ranks have two, no and one domain.
    subroutine several_domains()
        integer, parameter :: starts(0:3) = [0, 2, 2, 3]
        type(hr_domain) :: domains(starts(rank + 1) - starts(rank))
        integer, target :: a(CELLS, size(domains)), b(2*CELLS, size(domains))
        integer :: ids(CELLS, size(domains)), d
        type(hr_pattern) :: pattern
        type(hr_domain_info) :: info
        type(hr_halo) :: halo
        do d = 1, size(domains)
            ids(:, d) = ring_ids(starts(rank) + d - 1, starts(ranks))
            domains(d)%ids = ids(:, d)
            domains(d)%owned = OWNED
            a(:, d) = stale(ids(:, d), 1, 1)
            b(:, d) = stale(ids(:, d), 2, 1)
        end do
        call hr_pattern_from_ids(pattern, domains, comm)
        call expect(hr_pattern_domains(pattern) == size(domains), 'the count of domains')
        call hr_halo_create(halo, pattern, [hr_field(0), hr_field(0, levels=2)])
        call hr_halo_exchange(halo, [(hr_array(a(:, d)), hr_array(b(:, d)), d=1, size(domains))])
        do d = 1, size(domains)
            call hr_pattern_describe(pattern, info, d)
            call expect(info%number == starts(rank) + d - 1, 'a domain''s number')
            call expect(all(a(:, d) == fresh(ids(:, d), 1, 1)), 'each domain''s first field')
            call expect(all(b(:, d) == fresh(ids(:, d), 2, 1)), 'each domain''s second field')
        end do
        call hr_halo_destroy(halo)
        call hr_pattern_destroy(pattern)
    end subroutine

    ! Steps between two cells of a grid of squares with no wrapping.
    elemental integer function distance(a, b)
        integer, intent(in) :: a, b
        distance = abs(mod(a - 1, WIDTH) - mod(b - 1, WIDTH)) + abs((a - 1)/WIDTH - (b - 1)/WIDTH)
    end function

    subroutine expect_rings(pattern, parts, depth)
        type(hr_pattern), intent(inout) :: pattern
        integer, intent(in) :: parts(GRID_CELLS), depth
        type(hr_domain_info) :: info
        integer :: every(GRID_CELLS), away(GRID_CELLS), c
        integer, allocatable :: q(:)
        every = [(c, c=1, GRID_CELLS)]
        away = [(minval(distance(c, every), mask=parts == rank), c=1, GRID_CELLS)]
        call hr_pattern_describe(pattern, info)
        call expect(lbound(info%ring_ends, 1) == 0 .and. size(info%ring_ends) == depth + 1, 'rings')
        call expect(all(info%ring_ends == [(count(away <= c), c=0, depth)]), 'the rings'' sizes')
        call expect(all(away(info%ids) == [(count(info%ring_ends < c), c=1, info%cells)]), 'order')
        call expect(info%interior == count([(all(distance(c, every) > depth .or. parts == rank), &
                                             c=1, GRID_CELLS)]), 'the interior')
        allocate (q(info%cells), source=-1)
        q(:info%owned) = int(info%ids(:info%owned))
        call exchange_once(pattern, q)
        call expect(all(q == info%ids), 'ghosts of a graph')
    end subroutine

    subroutine graphs()
        integer :: counts(GRID_CELLS), table(5, GRID_CELLS), parts(GRID_CELLS), every(GRID_CELLS)
        integer :: offsets(GRID_CELLS + 1), c
        integer, allocatable :: rows(:)
        type(hr_pattern) :: pattern
        every = [(c, c=1, GRID_CELLS)]
        parts = (every - 1)*ranks/GRID_CELLS
        counts = [(count(distance(c, every) == 1), c=1, GRID_CELLS)]
        offsets = [(1 + sum(counts(:c)), c=0, GRID_CELLS)]
        allocate (rows, source=[(pack(every, distance(c, every) == 1), c=1, GRID_CELLS)])
        do c = 1, GRID_CELLS
            table(:, c) = GRID_CELLS + 1 - c
            table(:counts(c) + 1, c) = [0, rows(offsets(c):offsets(c + 1) - 1)]
        end do
        call hr_pattern_from_graph(pattern, offsets, rows, parts, comm)
        call expect_rings(pattern, parts, 1)
        call hr_pattern_from_graph(pattern, int(offsets, int64), rows, parts, comm, depth=2)
        call expect_rings(pattern, parts, 2)
        call hr_pattern_from_graph(pattern, counts + 1, table, parts, comm, depth=2)
        call expect_rings(pattern, parts, 2)
        call hr_pattern_from_graph(pattern, counts + 1, table, parts, comm, part_count=2*ranks)
        call expect(hr_pattern_domains(pattern) == 2, 'more parts than ranks')
        call hr_pattern_destroy(pattern)
    end subroutine

    ! What place (i, j, k) of the grid, or beyond it, holds. Axis 2 has walls.
    pure integer function at(i, j, k)
        integer, intent(in) :: i, j, k
        at = merge(1 + modulo(i - 1, 7) + 10*j + 100*modulo(k - 1, 4), -1, j >= 1 .and. j <= 6)
    end function

    subroutine blocks(corners)
        logical, intent(in) :: corners
        type(hr_pattern) :: pattern
        type(hr_domain_info) :: info
        type(hr_halo) :: halo
        integer, allocatable, target :: q(:, :, :), due(:, :, :), outside(:, :, :)
        integer :: l(3), u(3), i, j, k
        call hr_pattern_from_blocks(pattern, [7, 6, 4], [2, 1, 1], comm, split=[1, ranks, 1], &
                                    periodic=[.true., .false., .true.], corners=corners)
        call hr_pattern_describe(pattern, info)
        l = info%origin
        u = l + info%extent - 1
        call expect(all(l == [1, 1 + 6*rank/ranks, 1] .and. u == [7, 6*(rank + 1)/ranks, 4]), 'box')
        allocate (q(l(1) - 2:u(1) + 2, l(2) - 1:u(2) + 1, l(3) - 1:u(3) + 1))
        allocate (due, outside, mold=q)
        do concurrent(i=l(1) - 2:u(1) + 2, j=l(2) - 1:u(2) + 1, k=l(3) - 1:u(3) + 1)
            due(i, j, k) = at(i, j, k)
            outside(i, j, k) = count([i, j, k] < l .or. [i, j, k] > u)
        end do
        q = merge(due, -1, outside == 0)
        call hr_halo_create(halo, pattern, hr_field(0))
        call hr_halo_exchange(halo, q)
        call expect(all(q == merge(due, -1, outside <= 1 .or. corners)), 'ghosts of blocks')
        call hr_halo_destroy(halo)
        call hr_pattern_destroy(pattern)
    end subroutine

    subroutine blocks_of_a_plane()
        type(hr_pattern) :: pattern
        type(hr_domain_info) :: info
        call hr_pattern_from_blocks(pattern, [6, 4], [1, 1], split=[3, 2])
        call expect(hr_pattern_domains(pattern) == 6, 'more blocks than ranks')
        call hr_pattern_describe(pattern, info, index=6)
        call expect(all(info%origin == [5, 3, 1] .and. info%extent == [2, 2, 1]), 'the last block')
        call hr_pattern_destroy(pattern)
    end subroutine

    subroutine run_patterns()
        call ids_beyond_32_bits()
        call rings_in_any_order()
        call owners_and_sources()
        call several_domains()
        call graphs()
        call blocks(.false.)
        call blocks(.true.)
        call blocks_of_a_plane()
    end subroutine
end module
