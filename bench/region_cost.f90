! The Fortran loop of region_cost.c.
subroutine fortran_regions(count) bind(c)
    use, intrinsic :: iso_c_binding, only: c_int
    use headroom
    implicit none
    integer(c_int), value :: count
    integer :: i
    do i = 1, count
        call hr_region_begin('pressure solve')
        call hr_region_end('pressure solve')
    end do
end subroutine
