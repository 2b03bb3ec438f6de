! The derived types and constants against the C headers, in the order of structs.c.
module check_structs
    use headroom_c_api_
    use checking
    implicit none
    private
    public :: run_structs

    integer(c_int64_t) :: from_c(200)
    integer :: used = 0

    interface
        integer(c_int32_t) function c_layout(numbers) bind(c)
            import
            integer(c_int64_t), intent(out) :: numbers(*)
        end function
    end interface

contains

    subroutine next_are(numbers, what)
        integer(c_int64_t), intent(in) :: numbers(:)
        character(*), intent(in) :: what
        call expect(all(numbers == from_c(used + 1:used + size(numbers))), what//' as in C')
        used = used + size(numbers)
    end subroutine

    subroutine next_struct(name, bytes, start, members)
        character(*), intent(in) :: name
        integer(c_size_t), intent(in) :: bytes
        type(c_ptr), intent(in) :: start, members(:)
        call next_are([int(bytes, c_int64_t)], name//'''s size')
        call next_are(transfer(members, from_c) - transfer(start, 0_c_int64_t), name//'''s members')
    end subroutine

    subroutine pattern_structs()
        type(c_domain), target :: d
        type(c_mesh), target :: m
        type(c_blocks), target :: b
        type(c_domain_info), target :: i
        call next_struct('hr_domain', c_sizeof(d), c_loc(d), [c_loc(d%cells), c_loc(d%owned), &
            c_loc(d%rings), c_loc(d%ids), c_loc(d%owners), c_loc(d%sources), c_loc(d%base)])
        call next_struct('hr_mesh', c_sizeof(m), c_loc(m), [c_loc(m%cells), c_loc(m%offsets), &
            c_loc(m%neighbours), c_loc(m%parts), c_loc(m%part_count), c_loc(m%depth), &
            c_loc(m%base)])
        call next_struct('hr_blocks', c_sizeof(b), c_loc(b), [c_loc(b%extent(1)), &
            c_loc(b%split(1)), c_loc(b%ghosts(1)), c_loc(b%periodic(1)), c_loc(b%corners), &
            c_loc(b%base)])
        call next_struct('hr_domain_info', c_sizeof(i), c_loc(i), [c_loc(i%number), &
            c_loc(i%neighbours), c_loc(i%cells), c_loc(i%owned), c_loc(i%ghosts), c_loc(i%ids), &
            c_loc(i%interior), c_loc(i%ring_ends), c_loc(i%origin(1)), c_loc(i%extent(1))])
    end subroutine

    subroutine plan_structs()
        type(c_field), target :: f
        type(c_halo_options), target :: o
        type(c_halo_info), target :: i
        call next_struct('hr_field', c_sizeof(f), c_loc(f), [c_loc(f%code), c_loc(f%depth), &
            c_loc(f%levels), c_loc(f%slabs), c_loc(f%cell_stride), c_loc(f%slab_stride)])
        call next_struct('hr_halo_options', c_sizeof(o), c_loc(o), [c_loc(o%transport)])
        call next_struct('hr_halo_info', c_sizeof(i), c_loc(i), [c_loc(i%transport), &
            c_loc(i%reason), c_loc(i%messages), c_loc(i%bytes), c_loc(i%waited)])
    end subroutine

    subroutine run_structs()
        type(hr_sum) :: total
        integer :: count
        count = c_layout(from_c)
        call pattern_structs()
        call plan_structs()
        call next_are([integer(c_int64_t) :: c_sizeof(total), c_sizeof(0_c_int), &
            c_sizeof(0_c_int)], 'the sizes of hr_sum and the enums')
        call next_are([integer(c_int64_t) :: FLOAT64_CODE, FLOAT32_CODE, INT32_CODE, INT64_CODE, &
            HR_RING_UNUSED, HR_OK, HR_ERROR_ARGUMENT, HR_ERROR_MEMORY, HR_ERROR_UNAVAILABLE, &
            HR_ERROR_DEVICE, HR_ERROR_COMM, HR_ERROR_STALE], 'the constants')
        call expect(used == count, 'nothing is left over')
    end subroutine
end module
