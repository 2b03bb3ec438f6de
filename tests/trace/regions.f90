! Regions from Fortran, for test_regions.py.
program regions
    use, intrinsic :: iso_fortran_env, only: real64
    use headroom
    implicit none
    type(hr_device) :: device
    type(hr_stream) :: stream
    character(32) :: padded
    integer :: i

    print '(a, i2)', 'profiling', merge(1, 0, hr_profiling())
    call hr_region_begin('step')
    do i = 1, 1000
        write (padded, '(a, i0)') 'level ', mod(i, 2)
        call hr_region_begin(padded)
        call hr_region_work(16.0_real64, 3.0_real64, HR_MATRIX_INT8)
        call hr_region_end(trim(padded))
    end do
    call hr_region_end('step')

    call hr_device_open(device, 'debug')
    call hr_stream_create(stream, device)
    call hr_region_begin('queued', stream)
    call hr_region_end('queued')
    call hr_stream_destroy(stream)
    call hr_device_close(device)
end program
