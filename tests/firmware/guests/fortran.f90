! Sums 1 to 100 on three threads, and passes the sum through two files.
program fortran
  implicit none
  integer :: i, total, copy
  total = 0
  !$omp parallel do reduction(+:total) num_threads(3)
  do i = 1, 100
    total = total + i
  end do
  open (10, file='sum.dat', form='unformatted')
  write (10) total
  rewind (10)
  read (10) copy
  close (10, status='delete')
  open (11, status='scratch')
  write (11, *) copy
  rewind (11)
  read (11, *) copy
  print '(i0)', copy
end program
