! Takes ten steps on the recipe's own grid, and reads a field.
program mysolver_example
  use, intrinsic :: iso_c_binding, only: c_double
  use mysolver
  implicit none
  type(mysolver_solver) :: the_solver
  type(mysolver_array) :: the_array
  real(c_double), allocatable :: the_values(:)

  call require_ok(mysolver_create(the_solver)) ! add cells=[...], or names=[...] and values=[...]
  call require_ok(mysolver_step(the_solver, 10))
  call require_ok(mysolver_describe(the_solver, &
      "my_field", the_array))
  allocate (the_values(the_array%count))
  call require_ok(mysolver_field(the_solver, &
      "my_field", the_values))
  print "(a, g0, 3a, g0)", "at t = ", mysolver_time(the_solver), ", the first entry of ", &
      "my_field", " is ", the_values(1)
  call mysolver_destroy(the_solver)

contains

  subroutine require_ok(the_status)
    integer, intent(in) :: the_status
    if (the_status /= 0) error stop mysolver_message()
  end subroutine

end program
