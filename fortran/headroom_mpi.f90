! Makes an hr_comm from an MPI communicator. Compile it after headroom.f90, and link
! libheadroom_mpi. It needs none of MPI's own modules.
module headroom_mpi
    use, intrinsic :: iso_c_binding, only: c_int, c_ptr
    use headroom_status_, only: report
    use headroom_handles_, only: hr_comm
    implicit none
    private
    public :: hr_comm_from_mpi

    ! MPI's standard fixes this definition, and by Fortran's rule for BIND(C) types it is then the
    ! same type as that of mpi_f08, which not every MPI has for every compiler.
    type, bind(c) :: MPI_Comm
        integer(c_int) :: MPI_VAL
    end type

    interface hr_comm_from_mpi
        module procedure from_type, from_integer
    end interface

    interface
        integer(c_int) function c_comm_from_fortran(mpi, comm) bind(c, name='hr_comm_from_fortran_')
            import
            integer(c_int), value :: mpi
            type(c_ptr), intent(inout) :: comm
        end function
    end interface

contains

    subroutine from_integer(comm, mpi, stat, errmsg)
        type(hr_comm), intent(out) :: comm
        integer, intent(in) :: mpi
        integer, intent(out), optional :: stat
        character(*), intent(inout), optional :: errmsg
        call report(c_comm_from_fortran(int(mpi, c_int), comm%handle), stat, errmsg)
    end subroutine

    subroutine from_type(comm, mpi, stat, errmsg)
        type(hr_comm), intent(out) :: comm
        type(MPI_Comm), intent(in) :: mpi
        integer, intent(out), optional :: stat
        character(*), intent(inout), optional :: errmsg
        call from_integer(comm, int(mpi%MPI_VAL), stat, errmsg)
    end subroutine
end module
