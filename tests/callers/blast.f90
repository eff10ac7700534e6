program caller
  use mysolver
  implicit none
  type(mysolver_solver) :: solver
  real(8) :: mom(20, 12, 9, 3), turned(9, 12, 20, 3), joined(20 * 12 * 9, 3), mass
  character(4096) :: path
  integer :: i, j, k, c, unit

  if (mysolver_create(solver, names=["gama"], values=[1.4d0]) /= 2) error stop 1
  if (index(mysolver_message(), "no parameter 'gama'") == 0) error stop 2
  if (mysolver_create(solver, [20, 12, 9], ["gamma"], [1.4d0]) /= 0) error stop mysolver_message()
  if (mysolver_step(solver, 2) /= 0) error stop 3
  if (mysolver_field(solver, "mom", mom) /= 0) error stop 4
  if (mysolver_set_field(solver, "mom", mom) /= 0) error stop 5
  if (mysolver_field(solver, "mom", joined) /= 0) error stop 11
  if (mysolver_field(solver, "mom", turned) /= 2) error stop 12
  if (mysolver_set_field(solver, "mom", turned) /= 2) error stop 13
  if (index(mysolver_message(), "(20, 12, 9, 3) here, and not (9, 12, 20, 3)") == 0) error stop 14
  if (mysolver_step(solver, 3) /= 0) error stop 6
  if (mysolver_field(solver, "mom", mom) /= 0) error stop 7
  if (mysolver_diagnostic(solver, "mass", mass) /= 0) error stop 8
  if (abs(mass - 1) > 1d-12) error stop 9
  if (mysolver_step_count(solver) /= 5) error stop 10
  call mysolver_destroy(solver)

  call get_command_argument(1, path)
  open (newunit=unit, file=path, access="stream")
  write (unit) ((((mom(i, j, k, c), c=1, 3), k=1, 9), j=1, 12), i=1, 20)
  close (unit)
end program
