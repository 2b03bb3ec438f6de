! Arrays of each type, rank and layout, and each thing that a plan does.
module check_exchanges
    use checking
    use job
    implicit none
    private
    public :: run_exchanges

    type(hr_pattern) :: pattern
    type(hr_halo) :: halo
    integer :: ids(CELLS)

contains

    subroutine plan(fields)
        type(hr_field), intent(in) :: fields(:)
        call hr_halo_destroy(halo)
        call hr_halo_create(halo, pattern, fields)
    end subroutine

    subroutine every_rank()
        integer, target :: q(24*CELLS)
        integer, pointer :: q2(:, :), q3(:, :, :), q4(:, :, :, :), q5(:, :, :, :, :)
        integer, pointer :: q6(:, :, :, :, :, :), q7(:, :, :, :, :, :, :)
        integer :: dimensions
        q2(0:23, -3:CELLS - 4) => q
        q3(1:2, 1:12, 1:CELLS) => q
        q4(1:2, 1:3, 1:4, 1:CELLS) => q
        q5(1:2, 1:3, 1:2, 1:2, 1:CELLS) => q
        q6(1:2, 1:3, 1:2, 1:2, 1:CELLS, 5:5) => q
        q7(1:2, 1:1, 1:3, 1:2, 1:2, 1:CELLS, 1:1) => q
        call plan([hr_field(0, levels=24)])
        do dimensions = 1, 7
            q = stale(ids, 24, 1)
            if (dimensions == 1) call hr_halo_exchange(halo, q)
            if (dimensions == 2) call hr_halo_exchange(halo, q2)
            if (dimensions == 3) call hr_halo_exchange(halo, q3)
            if (dimensions == 4) call hr_halo_exchange(halo, q4)
            if (dimensions == 5) call hr_halo_exchange(halo, q5)
            if (dimensions == 6) call hr_halo_exchange(halo, q6)
            if (dimensions == 7) call hr_halo_exchange(halo, q7)
            call expect(all(q == fresh(ids, 24, 1)), 'an array of each rank')
        end do
    end subroutine

    ! Small local arrays, which an optimiser would keep in registers if it thought that it could.
    subroutine every_type_in_one_exchange()
        real(real64), target :: a(CELLS)
        real(real32), target :: b(3, CELLS)
        integer(int32), target :: c(CELLS, 4)
        integer(int64), target :: d(2, CELLS, 3)
        call plan([hr_field(0.0_real64), hr_field(0.0_real32, levels=3), &
                   hr_field(0_int32, slabs=4), hr_field(0_int64, levels=2, slabs=3)])
        a = stale(ids, 1, 1)
        a(CELLS) = 0
        b = reshape(real(stale(ids, 3, 1), real32), shape(b))
        c = reshape(int(stale(ids, 1, 4), int32), shape(c))
        d = reshape(stale(ids, 2, 3)*2_int64**33, shape(d))
        call hr_halo_begin(halo, [hr_array(a), hr_array(b), hr_array(c), hr_array(d)])
        call hr_halo_end(halo)
        call expect(nint(a(CELLS)) == 1000*ids(CELLS) + 41, 'the optimiser sees the exchange')
        call expect(all(same(a, real(fresh(ids, 1, 1), real64))), 'real64')
        call expect(all(same([b], real(fresh(ids, 3, 1), real32))), 'real32, levels first')
        call expect(all([c] == fresh(ids, 1, 4)), 'int32, cells first')
        call expect(all([d] == fresh(ids, 2, 3)*2_int64**33), 'int64, with levels and slabs')
    end subroutine

    subroutine padding()
        integer, target :: q(4, CELLS + 1, 2)
        integer :: due(4, CELLS + 1, 2)
        call plan([hr_field(0, levels=3, slabs=2, cell_stride=4, slab_stride=4*(CELLS + 1))])
        q = -5 - rank
        due = q
        q(:3, :CELLS, :) = reshape(stale(ids, 3, 2), [3, CELLS, 2])
        due(:3, :CELLS, :) = reshape(fresh(ids, 3, 2), [3, CELLS, 2])
        call hr_halo_exchange(halo, q)
        call expect(all(q == due), 'padding is left alone')
    end subroutine

    subroutine padded_slabs_within_each_cell()
        integer, target :: q(4, 2, CELLS)
        integer :: due(4, 2, CELLS)
        call plan([hr_field(0, levels=3, slabs=2, cell_stride=8, slab_stride=4)])
        q = -5 - rank
        due = q
        q(:3, :, :) = reshape(stale(ids, 6, 1), [3, 2, CELLS])
        due(:3, :, :) = reshape(fresh(ids, 6, 1), [3, 2, CELLS])
        call hr_halo_exchange(halo, q)
        call expect(all(q == due), 'padding within a cell is left alone')
    end subroutine

    ! The dummy is not known to be contiguous, and the ghosts arrive after the call has returned.
    subroutine begin_on(q)
        integer, intent(inout), target, asynchronous :: q(:, :)
        call hr_halo_begin(halo, q)
    end subroutine

    subroutine a_contiguous_section_is_not_copied()
        integer, target, asynchronous :: q(2, CELLS, 3)
        logical :: done
        call plan([hr_field(0, levels=2)])
        q = -9
        q(:, :, 2) = reshape(stale(ids, 2, 1), [2, CELLS])
        call begin_on(q(:, :, 2))
        done = .false.
        do while (.not. done)
            call hr_halo_progress(halo, done)
        end do
        call hr_halo_end(halo)
        call expect(all([q(:, :, 2)] == fresh(ids, 2, 1)), 'a section is exchanged in place')
        call expect(all(q(:, :, 1:3:2) == -9), 'and nothing beside it')
    end subroutine

    subroutine two_plans_in_flight()
        integer, target :: a(CELLS), b(2*CELLS)
        type(hr_halo) :: other
        call plan([hr_field(0)])
        call hr_halo_create(other, pattern, hr_field(0, levels=2))
        a = stale(ids, 1, 1)
        b = stale(ids, 2, 1)
        call hr_halo_begin(halo, a)
        call hr_halo_exchange(other, b)
        call hr_halo_end(halo)
        call expect(all([a, b] == [fresh(ids, 1, 1), fresh(ids, 2, 1)]), 'two plans in flight')
        call hr_halo_destroy(other)
    end subroutine

    subroutine reverse()
        real(real64), target :: q(CELLS)
        call plan([hr_field(0.0_real64)])
        q(:OWNED) = 0.5
        q(OWNED + 1:) = ids(OWNED + 1:)
        call hr_halo_begin_reverse(halo, q)
        call hr_halo_end(halo)
        call expect(all(same(q(:OWNED), 0.5_real64 + [ids(1), 0, 0, 0, ids(OWNED)])), 'reverse')
        call expect(all(nint(q(OWNED + 1:)) == ids(OWNED + 1:)), 'which keeps the ghosts')
    end subroutine

    subroutine only_the_first_ring()
        type(hr_pattern) :: line
        type(hr_halo) :: shallow
        integer, target :: q(8)
        call hr_pattern_from_blocks(line, [4], [2], periodic=[.true.])
        call hr_halo_create(shallow, line, hr_field(0, depth=1))
        q = [0, 0, 1, 2, 3, 4, 0, 0]
        call hr_halo_exchange(shallow, q)
        call expect(all(q == [0, 4, 1, 2, 3, 4, 1, 0]), 'a depth of 1, in this process alone')
        call hr_halo_destroy(shallow)
        call hr_pattern_destroy(line)
    end subroutine

    subroutine verify_names_a_stale_ghost()
        integer, target :: a(CELLS), b(3, CELLS)
        call plan([hr_field(0), hr_field(0, levels=3)])
        a = fresh(ids, 1, 1)
        b = reshape(fresh(ids, 3, 1), shape(b))
        call hr_halo_verify(halo, [hr_array(a), hr_array(b)], stat=stat)
        call expect(stat == HR_OK, 'fresh ghosts pass')
        if (rank == ranks - 1) b(3, CELLS) = 0
        call hr_halo_verify(halo, [hr_array(a), hr_array(b)], stat=stat, errmsg=errmsg)
        call expect(index(errmsg, 'field 2') > 0, 'fields count from 1 in "'//trim(errmsg)//'"')
        call expect_failure(HR_ERROR_STALE, 'cell 7')
    end subroutine

    ! The whole ring in one periodic block, transposed, must give the same checksum.
    subroutine checksums_ignore_the_decomposition()
        integer, target :: q(2, CELLS), whole(OWNED*ranks, 2)
        integer(int64) :: split, alone(1), changed
        type(hr_pattern) :: line
        type(hr_halo) :: other
        integer :: i
        call plan([hr_field(0, levels=2)])
        q = reshape(stale(ids, 2, 1), shape(q))
        call hr_halo_checksum(halo, q, split)
        whole = transpose(reshape(fresh([(i, i=1, OWNED*ranks)], 2, 1), [2, OWNED*ranks]))
        call hr_pattern_from_blocks(line, [OWNED*ranks], [0])
        call hr_halo_create(other, line, hr_field(0, slabs=2))
        call hr_halo_checksum(other, [hr_array(whole)], alone)
        call expect(split == alone(1), 'one checksum for any decomposition')
        if (rank == 0) q(2, OWNED) = 0
        call hr_halo_checksum(halo, q, changed)
        call expect(changed /= split, 'one value changes the checksum')
        call hr_halo_destroy(other)
        call hr_pattern_destroy(line)
    end subroutine

    subroutine a_chosen_transport_is_described()
        type(hr_halo_info) :: info
        character(12) :: transport
        transport = merge('mpi   ', 'direct', ranks > 1)
        call hr_halo_destroy(halo)
        call hr_halo_create(halo, pattern, hr_field(0.0_real64, levels=3), transport=transport)
        call hr_halo_describe(halo, info)
        call expect(info%transport == transport .and. len(info%reason) > 0, 'the transport')
        call expect(len(info%transport) == len_trim(transport), 'text has its own length')
        call expect(info%messages == min(ranks - 1, 2) .and. info%bytes == 2*3*8, 'the traffic')
    end subroutine

    subroutine run_exchanges()
        call make_ring(pattern, ids)
        call every_rank()
        call every_type_in_one_exchange()
        call padding()
        call padded_slabs_within_each_cell()
        call a_contiguous_section_is_not_copied()
        call two_plans_in_flight()
        call reverse()
        call only_the_first_ring()
        call verify_names_a_stale_ghost()
        call checksums_ignore_the_decomposition()
        call a_chosen_transport_is_described()
        call hr_halo_destroy(halo)
        call hr_pattern_destroy(pattern)
    end subroutine
end module
