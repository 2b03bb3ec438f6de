! Arrays in a device's memory, as `host_data use_device` presents them. On `debug` the host faults
! if it touches one, so this also shows that the module neither copies nor reads them.
module check_devices
    use, intrinsic :: iso_c_binding
    use checking
    use job
    implicit none
    private
    public :: run_devices

    type(hr_device) :: device
    type(hr_stream) :: stream

    interface
        integer(c_int) function hr_alloc(device, kind, bytes, memory) bind(c)
            import
            type(c_ptr), value :: device
            integer(c_int), value :: kind
            integer(c_size_t), value :: bytes
            type(c_ptr), intent(out) :: memory
        end function

        integer(c_int) function hr_copy(stream, to, from, bytes) bind(c)
            import
            type(c_ptr), value :: stream, to, from
            integer(c_size_t), value :: bytes
        end function

        subroutine hr_free(device, memory) bind(c)
            import
            type(c_ptr), value :: device, memory
        end subroutine
    end interface

contains

    subroutine copy(to, from, bytes)
        type(c_ptr), value :: to, from
        integer(c_size_t), intent(in) :: bytes
        call expect(hr_copy(stream%handle, to, from, bytes) == HR_OK, 'hr_copy')
        call hr_stream_wait(stream)
    end subroutine

    type(c_ptr) function on_device(host, bytes)
        type(c_ptr), value :: host
        integer(c_size_t), intent(in) :: bytes
        call expect(hr_alloc(device%handle, 0_c_int, bytes, on_device) == HR_OK, 'hr_alloc')
        call copy(on_device, host, bytes)
    end function

    subroutine an_exchange()
        real(c_double), target :: host(3*CELLS)
        real(c_double), pointer :: q(:, :)
        type(hr_pattern) :: pattern
        type(hr_halo) :: halo
        integer :: ids(CELLS)
        call make_ring(pattern, ids)
        call hr_halo_create(halo, pattern, hr_field(0.0_c_double, levels=3), device)
        host = stale(ids, 3, 1)
        call c_f_pointer(on_device(c_loc(host), c_sizeof(host)), q, [3, CELLS])
        call hr_halo_verify(halo, q, stream, stat, errmsg)
        call expect_failure(HR_ERROR_STALE, 'cell 6')
        call hr_halo_begin(halo, q, stream)
        call hr_halo_end(halo, stream)
        call copy(c_loc(host), c_loc(q), c_sizeof(host))
        call expect(all(nint(host) == fresh(ids, 3, 1)), 'an exchange on the device')
        call hr_halo_destroy(halo)
        call hr_pattern_destroy(pattern)
        call hr_free(device%handle, c_loc(q))
    end subroutine

    subroutine a_sum()
        real(c_double), target :: host(4)
        type(hr_sum), target :: empty
        real(c_double), pointer :: x(:)
        type(hr_sum), pointer :: total
        host = [1e30_c_double, 3.0_c_double, -1e30_c_double, 0.0_c_double]
        call c_f_pointer(on_device(c_loc(host), c_sizeof(host)), x, [4])
        call c_f_pointer(on_device(c_loc(empty), c_sizeof(empty)), total)
        call hr_sum_add(total, x(:3), stream)
        call hr_sum_dot(total, x(2:2), x(2:2), stream)
        call hr_sum_round(total, x(4), stream)
        call copy(c_loc(host), c_loc(x), c_sizeof(host))
        call expect(same(host(4), 12.0_c_double), 'a sum on the device')
        call hr_free(device%handle, c_loc(x))
        call hr_free(device%handle, c_loc(total))
    end subroutine

    subroutine run_devices(name)
        character(*), intent(in) :: name
        integer :: way
        call hr_device_open(device, 'abacus', stat, errmsg)
        call expect_refusal('abacus')
        call hr_device_open(device, name)
        do way = 1, 3
            if (way == 1) call hr_stream_create(stream, device)
            if (way == 2) call hr_stream_wrap(stream, device, c_null_ptr)
            if (way == 3) call hr_stream_wrap(stream, device, 0_c_intptr_t)
            call an_exchange()
            call a_sum()
            call hr_stream_destroy(stream)
        end do
        call hr_device_close(device)
    end subroutine
end module
