! Stands in for reading an MPAS mesh and its partition file: hexagons on a doubly periodic plane,
! with some edges closed by mountains, and a part for each rank.
module mesh
    implicit none
    private
    public :: read_mesh, read_partition

    integer, parameter :: nx = 30, ny = 24
    integer, parameter, public :: nCells = nx*ny, maxEdges = 6

contains

    ! As in MPAS's files, the slots past nEdgesOnCell hold cells that are no neighbours.
    subroutine read_mesh(nEdgesOnCell, cellsOnCell)
        integer, intent(out) :: nEdgesOnCell(nCells), cellsOnCell(maxEdges, nCells)
        integer, parameter :: dx(6) = [1, 0, -1, -1, 0, 1], dy(6) = [0, 1, 1, 0, -1, -1]
        integer :: cell, side, other
        nEdgesOnCell = 0
        cellsOnCell = nCells/2
        do cell = 1, nCells
            do side = 1, maxEdges
                other = 1 + modulo(cell - 1 + dx(side), nx) + &
                        nx*modulo((cell - 1)/nx + dy(side), ny)
                if (mod(cell + other, 13) == 0) cycle
                nEdgesOnCell(cell) = nEdgesOnCell(cell) + 1
                cellsOnCell(nEdgesOnCell(cell), cell) = other
            end do
        end do
    end subroutine

    subroutine read_partition(ranks, part)
        integer, intent(in) :: ranks
        integer, intent(out) :: part(nCells)
        integer :: cell
        part = [((cell - 1)*ranks/nCells, cell=1, nCells)]
    end subroutine
end module
