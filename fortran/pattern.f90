! Making patterns: the first half of headroom/halo.h.
module headroom_pattern_
    use headroom_c_api_
    use headroom_status_
    use headroom_handles_
    use headroom_domain_
    implicit none
    private
    public :: hr_pattern_from_ids, hr_pattern_from_owners, hr_pattern_from_graph
    public :: hr_pattern_from_blocks, hr_pattern_destroy
    public :: pattern_handle, pattern_comm, pattern_depth, pattern_layers

    type, public :: hr_pattern
        private
        type(c_ptr) :: handle = c_null_ptr, comm = c_null_ptr
        integer :: depth = 0
        integer(c_int32_t) :: layers(3) = 0
    end type

    interface hr_pattern_from_ids
        module procedure from_ids_one, from_ids_list
    end interface

    interface hr_pattern_from_owners
        module procedure from_owners_one, from_owners_list
    end interface

    interface hr_pattern_from_graph
        module procedure from_rows_32, from_rows_64, from_table
    end interface

contains

    ! Opens every call that makes a pattern.
    logical function turned_back(pattern, comm, caller, problem, stat, errmsg)
        type(hr_pattern), intent(inout) :: pattern
        type(hr_comm), intent(in), optional :: comm
        character(*), intent(in) :: caller, problem
        integer, intent(out), optional :: stat
        character(*), intent(inout), optional :: errmsg
        turned_back = refused(caller, comm_problem(comm), stat, errmsg)
        if (turned_back) return
        pattern%comm = comm_handle(comm)
        turned_back = refused_together(pattern%comm, caller, problem, stat, errmsg)
    end function

    function domains_problem(domains, by_owners) result(problem)
        type(hr_domain), intent(in) :: domains(:)
        logical, intent(in) :: by_owners
        character(PROBLEM_LENGTH) :: problem
        integer :: d
        problem = ''
        do d = 1, size(domains)
            problem = domain_problem(domains(d), by_owners)
            if (problem == '') cycle
            if (size(domains) > 1) problem = 'domain('//decimal(d)//'): '//trim(problem)
            return
        end do
    end function

    subroutine from_domains(pattern, domains, by_owners, comm, stat, errmsg)
        type(hr_pattern), intent(out) :: pattern
        type(hr_domain), intent(in) :: domains(:)
        logical, intent(in) :: by_owners
        type(hr_comm), intent(in), optional :: comm
        integer, intent(out), optional :: stat
        character(*), intent(inout), optional :: errmsg
        type(domain_storage), target :: storage(size(domains))
        type(c_domain) :: c(size(domains))
        integer(c_int) :: status
        integer :: d
        if (turned_back(pattern, comm, 'hr_pattern_from_'//trim(merge('owners', 'ids   ', &
                        by_owners)), domains_problem(domains, by_owners), stat, errmsg)) return
        do d = 1, size(domains)
            call translate(domains(d), storage(d), c(d))
        end do
        if (by_owners) then
            status = c_pattern_from_owners(pattern%comm, c, narrow(size(c)), pattern%handle)
        else
            status = c_pattern_from_ids(pattern%comm, c, narrow(size(c)), pattern%handle)
        end if
        call report(status, stat, errmsg)
    end subroutine

    subroutine from_ids_list(pattern, domain, comm, stat, errmsg)
        type(hr_pattern), intent(out) :: pattern
        type(hr_domain), intent(in) :: domain(:)
        type(hr_comm), intent(in), optional :: comm
        integer, intent(out), optional :: stat
        character(*), intent(inout), optional :: errmsg
        call from_domains(pattern, domain, .false., comm, stat, errmsg)
    end subroutine

    subroutine from_ids_one(pattern, domain, comm, stat, errmsg)
        type(hr_pattern), intent(out) :: pattern
        type(hr_domain), intent(in) :: domain
        type(hr_comm), intent(in), optional :: comm
        integer, intent(out), optional :: stat
        character(*), intent(inout), optional :: errmsg
        type(hr_domain) :: list(1)
        list(1) = domain
        call from_domains(pattern, list, .false., comm, stat, errmsg)
    end subroutine

    subroutine from_owners_list(pattern, domain, comm, stat, errmsg)
        type(hr_pattern), intent(out) :: pattern
        type(hr_domain), intent(in) :: domain(:)
        type(hr_comm), intent(in), optional :: comm
        integer, intent(out), optional :: stat
        character(*), intent(inout), optional :: errmsg
        call from_domains(pattern, domain, .true., comm, stat, errmsg)
    end subroutine

    subroutine from_owners_one(pattern, domain, comm, stat, errmsg)
        type(hr_pattern), intent(out) :: pattern
        type(hr_domain), intent(in) :: domain
        type(hr_comm), intent(in), optional :: comm
        integer, intent(out), optional :: stat
        character(*), intent(inout), optional :: errmsg
        type(hr_domain) :: list(1)
        list(1) = domain
        call from_domains(pattern, list, .true., comm, stat, errmsg)
    end subroutine

    ! Each list has one more entry than it needs, since an empty array has no address.
    subroutine from_mesh(pattern, offsets, neighbours, parts, part_count, depth, stat, errmsg)
        type(hr_pattern), intent(inout) :: pattern
        integer(c_int64_t), intent(in), target :: offsets(*)
        integer(c_int32_t), intent(in), target :: neighbours(*)
        integer, intent(in) :: parts(:)
        integer, intent(in), optional :: part_count, depth
        integer, intent(out), optional :: stat
        character(*), intent(inout), optional :: errmsg
        integer(c_int32_t), allocatable, target :: narrow_parts(:)
        type(c_mesh) :: mesh
        allocate (narrow_parts, source=narrow([parts, 0]))
        mesh%size = c_sizeof(mesh)
        mesh%cells = size(parts, kind=c_int64_t)
        mesh%offsets = c_loc(offsets(1))
        mesh%neighbours = c_loc(neighbours(1))
        mesh%parts = c_loc(narrow_parts)
        if (present(part_count)) mesh%part_count = narrow(part_count)
        if (present(depth)) mesh%depth = narrow(depth)
        pattern%depth = max(1, int(mesh%depth))
        call report(c_pattern_from_graph(pattern%comm, mesh, pattern%handle), stat, errmsg)
    end subroutine

    function rows_problem(offsets, entries, cells) result(problem)
        integer(c_int64_t), intent(in) :: offsets(:), entries
        integer, intent(in) :: cells
        character(PROBLEM_LENGTH) :: problem
        problem = ''
        if (size(offsets) - 1 /= cells) then
            problem = '`offsets` has '//decimal(size(offsets))// &
                ' entries, and needs one more than the '//decimal(cells)//' of `parts`'
        else if (maxval(offsets) - 1 > entries) then
            problem = '`offsets` reach '//decimal(maxval(offsets))//', but `neighbours` has '// &
                decimal(entries)//' entries'
        end if
    end function

    subroutine from_rows_64(pattern, offsets, neighbours, parts, comm, part_count, depth, &
                            stat, errmsg)
        type(hr_pattern), intent(out) :: pattern
        integer(c_int64_t), intent(in) :: offsets(:)
        integer, intent(in) :: neighbours(:), parts(:)
        type(hr_comm), intent(in), optional :: comm
        integer, intent(in), optional :: part_count, depth
        integer, intent(out), optional :: stat
        character(*), intent(inout), optional :: errmsg
        if (turned_back(pattern, comm, 'hr_pattern_from_graph', rows_problem(offsets, &
                        size(neighbours, kind=c_int64_t), size(parts)), stat, errmsg)) return
        call from_mesh(pattern, offsets, narrow([neighbours, 0]), parts, part_count, depth, &
                       stat, errmsg)
    end subroutine

    subroutine from_rows_32(pattern, offsets, neighbours, parts, comm, part_count, depth, &
                            stat, errmsg)
        type(hr_pattern), intent(out) :: pattern
        integer(c_int32_t), intent(in) :: offsets(:)
        integer, intent(in) :: neighbours(:), parts(:)
        type(hr_comm), intent(in), optional :: comm
        integer, intent(in), optional :: part_count, depth
        integer, intent(out), optional :: stat
        character(*), intent(inout), optional :: errmsg
        call from_rows_64(pattern, int(offsets, c_int64_t), neighbours, parts, comm, part_count, &
                          depth, stat, errmsg)
    end subroutine

    function table_problem(counts, table, cells) result(problem)
        integer, intent(in) :: counts(:), table(:, :), cells
        character(PROBLEM_LENGTH) :: problem
        integer :: cell
        problem = ''
        if (size(counts) /= cells .or. size(table, 2) /= cells) then
            problem = '`counts`, `neighbours` and `parts` have '//decimal(size(counts))//', '// &
                decimal(size(table, 2))//' and '//decimal(cells)//' cells'
            return
        end if
        do cell = 1, cells
            if (counts(cell) >= 0 .and. counts(cell) <= size(table, 1)) cycle
            problem = 'counts('//decimal(cell)//') is '//decimal(counts(cell))// &
                ', but `neighbours` has '//decimal(size(table, 1))//' slots for each cell'
            return
        end do
    end function

    ! Slots past a cell's count are never read: in MPAS meshes they hold stale indices.
    subroutine from_table(pattern, counts, neighbours, parts, comm, part_count, depth, stat, errmsg)
        type(hr_pattern), intent(out) :: pattern
        integer, intent(in) :: counts(:), neighbours(:, :), parts(:)
        type(hr_comm), intent(in), optional :: comm
        integer, intent(in), optional :: part_count, depth
        integer, intent(out), optional :: stat
        character(*), intent(inout), optional :: errmsg
        integer(c_int64_t), allocatable :: offsets(:)
        integer(c_int32_t), allocatable :: rows(:)
        integer :: cell
        if (turned_back(pattern, comm, 'hr_pattern_from_graph', &
                        table_problem(counts, neighbours, size(parts)), stat, errmsg)) return
        allocate (offsets(size(counts) + 1), rows(size(neighbours, kind=c_int64_t) + 1))
        offsets(1) = 1
        do cell = 1, size(counts)
            offsets(cell + 1) = offsets(cell) + counts(cell)
            rows(offsets(cell):offsets(cell + 1) - 1) = narrow(neighbours(:counts(cell), cell))
        end do
        call from_mesh(pattern, offsets, rows, parts, part_count, depth, stat, errmsg)
    end subroutine

    function blocks_problem(extent, ghosts, periodic, split) result(problem)
        integer, intent(in) :: extent(:), ghosts(:)
        logical, intent(in), optional :: periodic(:)
        integer, intent(in), optional :: split(:)
        character(PROBLEM_LENGTH) :: problem
        character(*), parameter :: unlike = '` must have as many entries as `extent`'
        problem = ''
        if (size(ghosts) /= size(extent)) problem = '`ghosts'//unlike
        if (present(periodic)) then
            if (size(periodic) /= size(extent)) problem = '`periodic'//unlike
        end if
        if (present(split)) then
            if (size(split) /= size(extent)) problem = '`split'//unlike
        end if
        if (size(extent) < 1 .or. size(extent) > 3 .or. any(extent < 1)) &
            problem = '`extent` must have one to three entries, each at least 1'
    end function

    subroutine hr_pattern_from_blocks(pattern, extent, ghosts, comm, periodic, split, corners, &
                                      stat, errmsg)
        type(hr_pattern), intent(out) :: pattern
        integer, intent(in) :: extent(:), ghosts(:)
        type(hr_comm), intent(in), optional :: comm
        logical, intent(in), optional :: periodic(:), corners
        integer, intent(in), optional :: split(:)
        integer, intent(out), optional :: stat
        character(*), intent(inout), optional :: errmsg
        type(c_blocks) :: blocks
        if (turned_back(pattern, comm, 'hr_pattern_from_blocks', &
                        blocks_problem(extent, ghosts, periodic, split), stat, errmsg)) return
        blocks%size = c_sizeof(blocks)
        blocks%extent(:size(extent)) = extent
        blocks%ghosts(:size(extent)) = narrow(ghosts)
        if (present(periodic)) blocks%periodic(:size(extent)) = narrow(merge(1, 0, periodic))
        if (present(split)) blocks%split(:size(extent)) = narrow(split)
        if (present(corners)) blocks%corners = narrow(merge(1, 0, corners))
        pattern%layers = blocks%ghosts
        call report(c_pattern_from_blocks(pattern%comm, blocks, pattern%handle), stat, errmsg)
    end subroutine

    subroutine hr_pattern_destroy(pattern)
        type(hr_pattern), intent(inout) :: pattern
        call c_pattern_destroy(pattern%handle)
        pattern%handle = c_null_ptr
    end subroutine

    type(c_ptr) function pattern_handle(pattern)
        type(hr_pattern), intent(in) :: pattern
        pattern_handle = pattern%handle
    end function

    type(c_ptr) function pattern_comm(pattern)
        type(hr_pattern), intent(in) :: pattern
        pattern_comm = pattern%comm
    end function

    ! The rings of a graph.
    integer function pattern_depth(pattern)
        type(hr_pattern), intent(in) :: pattern
        pattern_depth = pattern%depth
    end function

    ! The layers of ghosts around a block.
    function pattern_layers(pattern) result(layers)
        type(hr_pattern), intent(in) :: pattern
        integer(c_int32_t) :: layers(3)
        layers = pattern%layers
    end function
end module
