! Named regions, for `headroom profile`. None of these fails, so none takes `stat`.
module headroom_region_
    use headroom_c_api_
    use headroom_handles_, only: hr_stream
    implicit none
    private
    public :: hr_region_begin, hr_region_work, hr_region_end, hr_profiling

    integer, parameter, public :: HR_FP64 = 0, HR_FP32 = 1, HR_FP16 = 2, HR_MATRIX_FP64 = 3, &
        HR_MATRIX_TF32 = 4, HR_MATRIX_BF16 = 5, HR_MATRIX_FP16 = 6, HR_MATRIX_FP8 = 7, &
        HR_MATRIX_INT8 = 8

    interface hr_region_begin
        module procedure begin_on_host, begin_on_stream
    end interface

    ! The C functions that take a length, so that no name is copied.
    interface
        subroutine c_region_begin(name, length) bind(c, name='hr_region_begin_')
            import
            character(kind=c_char), intent(in) :: name(*)
            integer(c_size_t), value :: length
        end subroutine
        subroutine c_region_begin_on(stream, name, length) bind(c, name='hr_region_begin_on_')
            import
            type(c_ptr), value :: stream
            character(kind=c_char), intent(in) :: name(*)
            integer(c_size_t), value :: length
        end subroutine
        subroutine c_region_work(bytes, operations, arithmetic) bind(c, name='hr_region_work_')
            import
            real(c_double), value :: bytes, operations
            integer(c_int), value :: arithmetic
        end subroutine
        subroutine c_region_end(name, length) bind(c, name='hr_region_end_')
            import
            character(kind=c_char), intent(in) :: name(*)
            integer(c_size_t), value :: length
        end subroutine
        logical(c_bool) function c_profiling() bind(c, name='hr_profiling')
            import
        end function
    end interface

    ! The library's answer, once it has been asked. Threads that race store the same value.
    integer, parameter :: UNPROFILED = 0, PROFILED = 1, UNASKED = 2
    integer, volatile :: answer = UNASKED

contains

    logical function hr_profiling()
        if (answer == UNASKED) answer = merge(PROFILED, UNPROFILED, logical(c_profiling()))
        hr_profiling = answer == PROFILED
    end function

    ! Most names have no blanks after them, and LEN_TRIM is a call.
    pure integer(c_size_t) function length_of(name) result(length)
        character(*), intent(in) :: name
        length = len(name, c_size_t)
        if (length == 0) return
        if (iachar(name(length:length)) == iachar(' ')) length = len_trim(name, c_size_t)
    end function

    subroutine begin_on_host(name)
        character(*), intent(in) :: name
        if (answer == UNPROFILED) return
        if (hr_profiling()) call c_region_begin(name, length_of(name))
    end subroutine

    subroutine begin_on_stream(name, stream)
        character(*), intent(in) :: name
        type(hr_stream), intent(in) :: stream
        if (hr_profiling()) call c_region_begin_on(stream%handle, name, length_of(name))
    end subroutine

    subroutine hr_region_work(bytes, operations, arithmetic)
        real(c_double), intent(in) :: bytes, operations
        integer, intent(in) :: arithmetic
        if (answer == UNPROFILED) return
        if (hr_profiling()) call c_region_work(bytes, operations, int(arithmetic, c_int))
    end subroutine

    subroutine hr_region_end(name)
        character(*), intent(in) :: name
        if (answer == UNPROFILED) return
        if (hr_profiling()) call c_region_end(name, length_of(name))
    end subroutine
end module
