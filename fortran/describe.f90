! What a pattern says about this rank's domains.
module headroom_describe_
    use headroom_c_api_
    use headroom_status_
    use headroom_pattern_
    implicit none
    private
    public :: hr_pattern_domains, hr_pattern_describe, cell_extents

    type, public :: hr_domain_info
        integer :: number = 0, neighbours = 0, cells = 0, owned = 0, ghosts = 0, interior = 0
        integer(c_int64_t), allocatable :: ids(:)
        integer, allocatable :: ring_ends(:)
        integer :: origin(3) = 0, extent(3) = 0
    end type

contains

    integer function hr_pattern_domains(pattern)
        type(hr_pattern), intent(in) :: pattern
        hr_pattern_domains = 0
        if (c_associated(pattern_handle(pattern))) &
            hr_pattern_domains = c_pattern_domains(pattern_handle(pattern))
    end function

    function index_problem(pattern, index) result(problem)
        type(hr_pattern), intent(in) :: pattern
        integer, intent(in), optional :: index
        character(PROBLEM_LENGTH) :: problem
        integer :: domains
        problem = unset(pattern_handle(pattern), 'pattern')
        if (problem /= '') return
        domains = hr_pattern_domains(pattern)
        if (present(index)) then
            if (index < 1 .or. index > domains) problem = '`index` is '//decimal(index)
        else if (domains /= 1) then
            problem = '`index` is absent'
        end if
        if (problem /= '') problem = trim(problem)//', but this rank has '//decimal(domains)// &
            ' domain'//trim(merge(' ', 's', domains == 1))
    end function

    subroutine hr_pattern_describe(pattern, info, index, stat, errmsg)
        type(hr_pattern), intent(in) :: pattern
        type(hr_domain_info), intent(out) :: info
        integer, intent(in), optional :: index
        integer, intent(out), optional :: stat
        character(*), intent(inout), optional :: errmsg
        type(c_domain_info) :: c
        integer(c_int) :: status
        integer :: from_zero
        if (refused('hr_pattern_describe', index_problem(pattern, index), stat, errmsg)) return
        from_zero = 0
        if (present(index)) from_zero = index - 1
        c%size = c_sizeof(c)
        status = c_pattern_describe(pattern_handle(pattern), narrow(from_zero), c)
        call report(status, stat, errmsg)
        if (status == HR_OK) call copy_info(c, pattern_depth(pattern), info)
    end subroutine

    subroutine copy_info(c, depth, info)
        type(c_domain_info), intent(in) :: c
        integer, intent(in) :: depth
        type(hr_domain_info), intent(inout) :: info
        integer(c_int64_t), pointer :: list(:)
        info%number = c%number
        info%neighbours = c%neighbours
        info%cells = int(c%cells)
        info%owned = int(c%owned)
        info%ghosts = int(c%ghosts)
        info%interior = int(c%interior)
        info%origin = int(c%origin)
        info%extent = int(c%extent)
        if (c%cells == 0) then
            allocate (info%ids(0))
        else if (c_associated(c%ids)) then
            call c_f_pointer(c%ids, list, [c%cells])
            info%ids = list
        end if
        if (.not. c_associated(c%ring_ends)) return
        call c_f_pointer(c%ring_ends, list, [depth + 1])
        allocate (info%ring_ends(0:depth))
        info%ring_ends(:) = int(list)
    end subroutine

    ! The dimensions that the cells of domain `index` have in an array: one, or a block's three.
    function cell_extents(pattern, index) result(extents)
        type(hr_pattern), intent(in) :: pattern
        integer, intent(in) :: index
        integer(c_int64_t) :: extents(3)
        type(c_domain_info) :: c
        c%size = c_sizeof(c)
        call report(c_pattern_describe(pattern_handle(pattern), narrow(index - 1), c))
        extents = 1
        extents(1) = c%cells
        if (all(c%extent > 0)) extents = c%extent + 2*pattern_layers(pattern)
    end function
end module
