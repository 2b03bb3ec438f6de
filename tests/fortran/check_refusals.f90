! Wrong arguments give a message. Where only the last rank is wrong, no other may hang.
module check_refusals
    use checking
    use job
    implicit none
    private
    public :: run_refusals, stop_without_stat

    type(hr_pattern) :: pattern, other
    type(hr_halo) :: halo
    integer :: ids(CELLS)

contains

    subroutine expect_refusal_of_the_last_rank(words)
        character(*), intent(in) :: words
        if (rank == ranks - 1) call expect_refusal(words)
        if (rank < ranks - 1) call expect_failure(HR_ERROR_COMM, 'another rank')
    end subroutine

    subroutine sections_with_gaps()
        type :: column
            real(real64) :: mass, heat
        end type
        type(column), target :: columns(2, CELLS)
        real(real64), target :: wide(4, 2*CELLS)
        real(real64), pointer :: masses(:, :)
        call hr_halo_begin(halo, wide(:2, :CELLS), stat=stat, errmsg=errmsg)
        call expect_refusal('hr_halo_begin: the array is not contiguous')
        call hr_halo_exchange(halo, wide(1, :), stat=stat, errmsg=errmsg)
        call expect_refusal('hr_halo_exchange: the array is not contiguous')
        call hr_halo_begin_reverse(halo, wide(4:1:-1, 1), stat=stat, errmsg=errmsg)
        call expect_refusal('hr_halo_begin_reverse: the array is not contiguous')
        call hr_halo_begin(halo, columns%mass, stat=stat, errmsg=errmsg)
        call expect_refusal('not contiguous')
        masses => columns%mass
        call hr_halo_begin(halo, [hr_array(masses)], stat=stat, errmsg=errmsg)
        call expect_refusal('not contiguous')
    end subroutine

    subroutine arrays_unlike_the_plan()
        real(real64), target :: good(2, CELLS), short(2, OWNED), turned(CELLS, 2)
        real(real32), target :: single(2, CELLS)
        real(real64), pointer :: missing(:, :)
        nullify (missing)
        call hr_halo_begin(halo, single, stat=stat, errmsg=errmsg)
        call expect_refusal('the array is real(real32), but the plan has real(real64)')
        call hr_halo_begin(halo, short, stat=stat, errmsg=errmsg)
        call expect_refusal('the array has the shape (2, 5), but the plan has (2, 7)')
        call hr_halo_begin(halo, turned, stat=stat, errmsg=errmsg)
        call expect_refusal('the array has the shape (7, 2), but the plan has (2, 7)')
        call hr_halo_begin(halo, missing, stat=stat, errmsg=errmsg)
        call expect_refusal('the array is not allocated or associated')
        call hr_halo_begin(halo, [hr_array(good), hr_array(good)], stat=stat, errmsg=errmsg)
        call expect_refusal('the number of arrays is 2')
        good = reshape(stale(ids, 2, 1), shape(good))
        call hr_halo_exchange(halo, good)
        call expect(all(nint([good]) == fresh(ids, 2, 1)), 'the plan works after refusals')
    end subroutine

    subroutine a_block_the_wrong_way_round()
        integer, target :: u(6, 5), turned(5, 6)
        type(hr_halo) :: plan
        call hr_pattern_from_blocks(other, [4, 3], [1, 1])
        call hr_halo_create(plan, other, [hr_field(0), hr_field(0)])
        call hr_halo_begin(plan, [hr_array(u), hr_array(turned)], stat=stat, errmsg=errmsg)
        call expect_refusal('q(2): the array has the shape (5, 6), but the plan has (6, 5)')
        call hr_halo_destroy(plan)
        call hr_pattern_destroy(other)
    end subroutine

    subroutine a_stride_too_short_for_the_cells()
        integer, target :: q(2, OWNED)
        type(hr_halo) :: plan
        call hr_halo_create(plan, pattern, hr_field(0, levels=2, slab_stride=size(q)))
        call hr_halo_begin(plan, q, stat=stat, errmsg=errmsg)
        call expect_refusal('the array has the shape (2, 5), but the plan has (2, 7)')
        call hr_halo_destroy(plan)
    end subroutine

    subroutine collective_calls_on_a_plan()
        real(real64), target :: q(2, CELLS)
        integer(int64) :: checksums(2)
        type(hr_halo) :: plan
        type(hr_field) :: never_made
        integer :: wrong
        q = 0
        wrong = merge(1, 0, rank == ranks - 1)
        call hr_halo_verify(halo, q(:, :CELLS - wrong), stat=stat, errmsg=errmsg)
        call expect_refusal_of_the_last_rank('hr_halo_verify: the array has the shape (2, 6)')
        call hr_halo_checksum(halo, [hr_array(q)], checksums(:1 + wrong), stat=stat, errmsg=errmsg)
        call expect_refusal_of_the_last_rank('`checksum` needs one entry for each field')
        call hr_halo_create(plan, pattern, hr_field(0, levels=1 - wrong), stat=stat, errmsg=errmsg)
        call expect_refusal_of_the_last_rank('field 1 needs at least one level')
        call hr_halo_create(plan, pattern, [hr_field(0), never_made], stat=stat, errmsg=errmsg)
        call expect_refusal('field 2 was not made by hr_field')
        call hr_halo_create(plan, pattern, hr_field(0), transport='post', stat=stat, errmsg=errmsg)
        call expect_refusal('post')
        call hr_halo_end(plan, stat=stat, errmsg=errmsg)
        call expect_refusal('`halo` has not been set up')
        call hr_halo_destroy(plan)
    end subroutine

    subroutine domains()
        type(hr_domain) :: domain
        domain%ids = ids
        domain%owned = merge(CELLS + 1, OWNED, rank == ranks - 1)
        call hr_pattern_from_ids(other, domain, comm, stat, errmsg)
        call expect_refusal_of_the_last_rank('hr_pattern_from_ids: 8 of its 7 cells are owned')
        domain%owned = OWNED
        if (rank == 0) domain%ids(CELLS) = 4321
        call hr_pattern_from_ids(other, domain, comm, stat, errmsg)
        call expect_refusal('4321')
        domain%owners = [0, 0]
        domain%sources = [1]
        call hr_pattern_from_owners(other, domain, comm, stat, errmsg)
        call expect_refusal('hr_pattern_from_owners: `sources` has 1 entries for 2 ghosts')
        domain%rings = [0, 0]
        call hr_pattern_from_ids(other, domain, comm, stat, errmsg)
        call expect_refusal('`rings` has 2 entries for 7 cells')
        domain%rings = [0, 0, 0, 0, 0, 1, 256]
        call hr_pattern_from_ids(other, domain, comm, stat, errmsg)
        call expect_refusal('`rings` must be from 0 to 254')
    end subroutine

    subroutine graphs_and_blocks()
        integer, parameter :: table(1, 2) = reshape([2, 1], [1, 2])
        call hr_pattern_from_graph(other, [1, 2], [2, 1], [0, 0], comm, stat=stat, errmsg=errmsg)
        call expect_refusal('`offsets` has 2 entries, and needs one more than the 2 of `parts`')
        call hr_pattern_from_graph(other, [1, 2, 4], [2, 1], [0, 0], comm, stat=stat, errmsg=errmsg)
        call expect_refusal('`offsets` reach 4, but `neighbours` has 2 entries')
        call hr_pattern_from_graph(other, [1, 2], table, [0, 0], comm, stat=stat, errmsg=errmsg)
        call expect_refusal('counts(2) is 2, but `neighbours` has 1 slots')
        call hr_pattern_from_graph(other, [1, 1], table, [0], comm, stat=stat, errmsg=errmsg)
        call expect_refusal('have 2, 2 and 1 cells')
        call hr_pattern_from_blocks(other, [8, 8], [1], comm, stat=stat, errmsg=errmsg)
        call expect_refusal('`ghosts` must have as many entries as `extent`')
        call hr_pattern_from_blocks(other, [8, 0], [1, 1], comm, stat=stat, errmsg=errmsg)
        call expect_refusal('`extent` must have one to three entries, each at least 1')
    end subroutine

    subroutine handles_that_were_never_set_up()
        type(hr_comm) :: no_comm
        type(hr_device) :: no_device
        type(hr_stream) :: no_stream
        type(hr_halo) :: plan
        type(hr_domain_info) :: info
        real(real64), target :: q(2, CELLS)
        call hr_pattern_from_blocks(other, [8], [1], no_comm, stat=stat, errmsg=errmsg)
        call expect_refusal('`comm` has not been set up')
        call hr_halo_create(plan, other, hr_field(0), stat=stat, errmsg=errmsg)
        call expect_refusal('`pattern` has not been set up')
        call hr_halo_create(plan, pattern, hr_field(0), no_device, stat=stat, errmsg=errmsg)
        call expect_refusal('`device` has not been set up')
        call hr_halo_begin(halo, q, no_stream, stat, errmsg)
        call expect_refusal('`stream` has not been set up')
        call hr_pattern_describe(pattern, info, 0, stat, errmsg)
        call expect_refusal('`index` is 0, but this rank has 1 domain')
    end subroutine

    subroutine set_up()
        call make_ring(pattern, ids)
        call hr_halo_create(halo, pattern, hr_field(0.0_real64, levels=2))
    end subroutine

    subroutine run_refusals()
        call set_up()
        call sections_with_gaps()
        call arrays_unlike_the_plan()
        call a_block_the_wrong_way_round()
        call a_stride_too_short_for_the_cells()
        call collective_calls_on_a_plan()
        call domains()
        call graphs_and_blocks()
        call handles_that_were_never_set_up()
        call hr_halo_destroy(halo)
        call hr_pattern_destroy(pattern)
    end subroutine

    subroutine stop_without_stat()
        real(real64), target :: q(4, CELLS)
        call set_up()
        call hr_halo_exchange(halo, q(::2, :))
    end subroutine
end module
