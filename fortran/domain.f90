! A domain as the user describes it, and the same in C's types.
module headroom_domain_
    use headroom_c_api_
    use headroom_status_
    implicit none
    private
    public :: domain_problem, translate

    integer, parameter, public :: HR_RING_UNUSED = 255

    ! The private component takes away the built-in constructor, which in gfortran 12 crashes on
    ! an array of another kind. Functions stand in for it.
    type, public :: hr_domain
        integer :: owned = 0
        integer(c_int64_t), allocatable :: ids(:)
        integer, allocatable :: rings(:), owners(:), sources(:)
        logical, private :: unused
    end type

    interface hr_domain
        module procedure with_ids_32, with_ids_64, without_ids
    end interface

    ! What a c_domain points at.
    type, public :: domain_storage
        integer(c_int64_t), allocatable :: ids(:)
        integer(c_int8_t), allocatable :: rings(:)
        integer(c_int32_t), allocatable :: owners(:), sources(:)
    end type

contains

    function without_ids(owned, rings, owners, sources) result(domain)
        integer, intent(in), optional :: owned, rings(:), owners(:), sources(:)
        type(hr_domain) :: domain
        domain%unused = .false.
        if (present(owned)) domain%owned = owned
        if (present(rings)) domain%rings = rings
        if (present(owners)) domain%owners = owners
        if (present(sources)) domain%sources = sources
    end function

    function with_ids_64(ids, owned, rings, owners, sources) result(domain)
        integer(c_int64_t), intent(in) :: ids(:)
        integer, intent(in), optional :: owned, rings(:), owners(:), sources(:)
        type(hr_domain) :: domain
        domain = without_ids(owned, rings, owners, sources)
        domain%ids = ids
    end function

    function with_ids_32(ids, owned, rings, owners, sources) result(domain)
        integer(c_int32_t), intent(in) :: ids(:)
        integer, intent(in), optional :: owned, rings(:), owners(:), sources(:)
        type(hr_domain) :: domain
        domain = without_ids(owned, rings, owners, sources)
        domain%ids = ids
    end function

    pure integer(c_int64_t) function cells_of(domain) result(cells)
        type(hr_domain), intent(in) :: domain
        cells = domain%owned
        if (allocated(domain%owners)) cells = cells + size(domain%owners, kind=c_int64_t)
        if (allocated(domain%rings)) cells = size(domain%rings, kind=c_int64_t)
        if (allocated(domain%ids)) cells = size(domain%ids, kind=c_int64_t)
    end function

    pure integer(c_int64_t) function ghosts_of(domain) result(ghosts)
        type(hr_domain), intent(in) :: domain
        ghosts = cells_of(domain) - domain%owned
        if (allocated(domain%rings)) &
            ghosts = count(domain%rings > 0 .and. domain%rings < HR_RING_UNUSED, kind=c_int64_t)
    end function

    function length_problem(list, name, due, of) result(problem)
        integer, allocatable, intent(in) :: list(:)
        character(*), intent(in) :: name, of
        integer(c_int64_t), intent(in) :: due
        character(PROBLEM_LENGTH) :: problem
        integer(c_int64_t) :: length
        length = 0
        if (allocated(list)) length = size(list, kind=c_int64_t)
        problem = ''
        if (length /= due) problem = '`'//name//'` has '//decimal(length)//' entries for '// &
            decimal(due)//' '//of
    end function

    ! What C cannot see: the arrays' lengths, and values that its types would not hold.
    function domain_problem(domain, by_owners) result(problem)
        type(hr_domain), intent(in) :: domain
        logical, intent(in) :: by_owners
        character(PROBLEM_LENGTH) :: problem
        problem = ''
        if (allocated(domain%rings)) then
            problem = length_problem(domain%rings, 'rings', cells_of(domain), 'cells')
            if (any(domain%rings < 0 .or. domain%rings > HR_RING_UNUSED)) &
                problem = '`rings` must be from 0 to 254, or HR_RING_UNUSED'
        else if (domain%owned < 0 .or. domain%owned > cells_of(domain)) then
            problem = decimal(domain%owned)//' of its '//decimal(cells_of(domain))// &
                ' cells are owned'
        end if
        if (.not. by_owners) return
        if (problem == '') &
            problem = length_problem(domain%owners, 'owners', ghosts_of(domain), 'ghosts')
        if (problem == '') &
            problem = length_problem(domain%sources, 'sources', ghosts_of(domain), 'ghosts')
    end function

    ! Each list gets one more entry, since an empty array has no address.
    subroutine translate(domain, storage, c)
        type(hr_domain), intent(in) :: domain
        type(domain_storage), intent(out), target :: storage
        type(c_domain), intent(out) :: c
        c%size = c_sizeof(c)
        c%cells = cells_of(domain)
        c%owned = domain%owned
        if (allocated(domain%ids)) then
            storage%ids = [domain%ids, 0_c_int64_t]
            c%ids = c_loc(storage%ids)
        end if
        if (allocated(domain%rings)) then
            storage%rings = unsigned_byte([domain%rings, 0])
            c%rings = c_loc(storage%rings)
        end if
        if (allocated(domain%owners) .and. allocated(domain%sources)) then
            storage%owners = narrow([domain%owners, 0])
            storage%sources = narrow([domain%sources, 0])
            c%owners = c_loc(storage%owners)
            c%sources = c_loc(storage%sources)
        end if
    end subroutine

    elemental integer(c_int8_t) function unsigned_byte(number)
        integer, intent(in) :: number
        unsigned_byte = int(merge(number - 256, number, number > 127), c_int8_t)
    end function
end module
