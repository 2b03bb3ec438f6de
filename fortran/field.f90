! A field's type and layout, and whether an array has them.
module headroom_field_
    use headroom_c_api_
    use headroom_status_
    use headroom_array_
    implicit none
    private
    public :: field_to_c, field_problem, misfit

    type, public :: hr_field
        private
        type(c_field) :: c ! its size is 0 until hr_field() has made it
    end type

    ! A mold gives the type, so that 0.0_wp follows the user's working precision.
    interface hr_field
        module procedure field_real64, field_real32, field_int32, field_int64
    end interface

contains

    function field_of(code, levels, slabs, depth, cell_stride, slab_stride) result(field)
        integer(c_int), intent(in) :: code
        integer, intent(in), optional :: levels, slabs, depth, cell_stride, slab_stride
        type(hr_field) :: field
        field%c%size = c_sizeof(field%c)
        field%c%code = code
        if (present(levels)) field%c%levels = levels
        if (present(slabs)) field%c%slabs = slabs
        if (present(depth)) field%c%depth = narrow(depth)
        if (present(cell_stride)) field%c%cell_stride = cell_stride
        if (present(slab_stride)) field%c%slab_stride = slab_stride
    end function

    type(hr_field) function field_real64(mold, levels, slabs, depth, cell_stride, slab_stride)
        real(c_double), intent(in) :: mold
        integer, intent(in), optional :: levels, slabs, depth, cell_stride, slab_stride
        field_real64 = field_of(real_code(kind(mold)), levels, slabs, depth, cell_stride, &
                                slab_stride)
    end function

    type(hr_field) function field_real32(mold, levels, slabs, depth, cell_stride, slab_stride)
        real(c_float), intent(in) :: mold
        integer, intent(in), optional :: levels, slabs, depth, cell_stride, slab_stride
        field_real32 = field_of(real_code(kind(mold)), levels, slabs, depth, cell_stride, &
                                slab_stride)
    end function

    type(hr_field) function field_int32(mold, levels, slabs, depth, cell_stride, slab_stride)
        integer(c_int32_t), intent(in) :: mold
        integer, intent(in), optional :: levels, slabs, depth, cell_stride, slab_stride
        field_int32 = field_of(integer_code(kind(mold)), levels, slabs, depth, cell_stride, &
                               slab_stride)
    end function

    type(hr_field) function field_int64(mold, levels, slabs, depth, cell_stride, slab_stride)
        integer(c_int64_t), intent(in) :: mold
        integer, intent(in), optional :: levels, slabs, depth, cell_stride, slab_stride
        field_int64 = field_of(integer_code(kind(mold)), levels, slabs, depth, cell_stride, &
                               slab_stride)
    end function

    integer(c_int) function real_code(of_kind)
        integer, intent(in) :: of_kind
        real_code = merge(FLOAT64_CODE, FLOAT32_CODE, of_kind == c_double)
    end function

    integer(c_int) function integer_code(of_kind)
        integer, intent(in) :: of_kind
        integer_code = merge(INT64_CODE, INT32_CODE, of_kind == c_int64_t)
    end function

    elemental type(c_field) function field_to_c(field)
        type(hr_field), intent(in) :: field
        field_to_c = field%c
    end function

    ! C would take 0 levels or slabs for 1, and so exchange what the array does not have.
    function field_problem(fields) result(problem)
        type(c_field), intent(in) :: fields(:)
        character(PROBLEM_LENGTH) :: problem
        integer :: f
        problem = ''
        do f = size(fields), 1, -1
            if (min(fields(f)%levels, fields(f)%slabs) < 1) &
                problem = 'field '//decimal(f)//' needs at least one level and one slab'
            if (fields(f)%size == 0) problem = 'field '//decimal(f)//' was not made by hr_field'
        end do
    end function

    ! The shape that a field's array has on a domain whose cells have the extents `cells`. Padding
    ! after the cells may have any shape, so with it only whole slabs are left.
    pure function extents_due(field, cells) result(due)
        type(c_field), intent(in) :: field
        integer(c_int64_t), intent(in) :: cells(3)
        integer(c_int64_t) :: due(5), slab
        due(1) = merge(field%cell_stride, field%levels, field%cell_stride > 0)
        due(2:4) = cells
        due(5) = field%slabs
        if (field%slab_stride == 0) return
        if (field%slabs > 1 .and. &
            (field%slabs - 1)*field%slab_stride + field%levels <= due(1)) then
            due(5) = 1 ! the slabs lie within each cell's stride
            return
        end if
        slab = max(field%slab_stride, (product(cells) - 1)*due(1) + field%levels)
        if (mod(slab, due(1)) /= 0) due(1) = 1
        due(2:4) = 1
        due(2) = slab/due(1)
    end function

    ! An array may be flat, or split a dimension that is due into several. It may not transpose.
    pure logical function conforms(extents, due)
        integer(c_int64_t), intent(in) :: extents(7), due(5)
        integer(c_int64_t) :: ends(0:7)
        integer :: d
        ends(0) = 1
        do d = 1, 7
            ends(d) = ends(d - 1)*extents(d)
        end do
        conforms = ends(7) == product(due)
        if (ends(7) == 0 .or. ends(7) == ends(1)) return
        do d = 1, 4
            conforms = conforms .and. any(ends == product(due(:d)))
        end do
    end function

    function due_text(due) result(text)
        integer(c_int64_t), intent(in) :: due(5)
        character(:), allocatable :: text
        integer :: d
        text = ''
        do d = 1, 5
            if (d == 2 .or. due(d) /= 1) text = text//', '//decimal(due(d))
        end do
        text = '('//text(3:)//')'
    end function

    function misfit(array, field, cells) result(problem)
        type(hr_array), intent(in) :: array
        type(c_field), intent(in) :: field
        integer(c_int64_t), intent(in) :: cells(3)
        character(PROBLEM_LENGTH) :: problem
        problem = array_problem(array, 'the array')
        if (problem /= '') return
        if (code_of(array) /= field%code) then
            problem = 'the array is '//type_text(code_of(array))//', but the plan has '// &
                type_text(field%code)
        else if (.not. conforms(extents_of(array), extents_due(field, cells))) then
            problem = 'the array has the shape '//shape_text(array)//', but the plan has '// &
                due_text(extents_due(field, cells))
        end if
    end function
end module
