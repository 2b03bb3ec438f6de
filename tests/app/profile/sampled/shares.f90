! Time in a module's procedure, an external one and an OpenMP region.
module flow
  implicit none
contains
  subroutine advect(seconds)
    real :: seconds, start, now
    integer, volatile :: turn, total
    integer :: k
    call cpu_time(start)
    now = start
    !$omp parallel num_threads(1) private(k)
    do while (now - start < seconds)
      do k = 1, 200000
        turn = k
        total = turn
      end do
      call cpu_time(now)
    end do
    !$omp end parallel
  end subroutine
end module

subroutine diffuse(seconds)
  real :: seconds, start, now
  real, volatile :: x
  call cpu_time(start)
  now = start
  do while (now - start < seconds)
    do k = 1, 200000
      x = real(k)
    end do
    call cpu_time(now)
  end do
end subroutine

program shares
  use flow
  call advect(0.4)
  call diffuse(0.2)
end program
