! The Fortran interface of mysolver. mysolver.h has the details of each call. Functions that can fail return a
! status, which is 0 if all is well. Arrays are indexed (x, y, z, component...), and hold real(c_double).
module mysolver
  use, intrinsic :: iso_c_binding
  implicit none
  private
  public :: mysolver_solver, mysolver_array, mysolver_message, mysolver_create, mysolver_destroy
  public :: mysolver_initialize, mysolver_step, mysolver_advance_to
  public :: mysolver_next_time_step, mysolver_step_at_most
  public :: mysolver_time, mysolver_step_count, mysolver_set_clock
  public :: mysolver_describe, mysolver_field, mysolver_set_field, mysolver_diagnostic
  public :: mysolver_parameter, mysolver_set_parameter, mysolver_set_table, mysolver_record_probes

  type :: mysolver_solver
    type(c_ptr) :: handle = c_null_ptr
  end type

  type, bind(c) :: mysolver_array
    integer(c_int64_t) :: count, shape(12), offset(3)
    integer(c_int) :: rank, is_complex, type, axes
  end type

  type, bind(c) :: assignment
    type(c_ptr) :: name
    real(c_double) :: value
  end type

  type, bind(c) :: settings
    integer(c_int64_t) :: cells(3) = 0
    real(c_double) :: domain(2, 3) = 0
    type(c_ptr) :: parameters = c_null_ptr
    integer(c_int) :: parameter_count = 0, threads = 0, defer_initial = 0, column_major = 1
    integer(c_int64_t) :: split(3) = 0
    type(c_ptr) :: backend = c_null_ptr
  end type

  abstract interface
    integer(c_int) function copier(solver, name, values, count) bind(c)
      import
      type(c_ptr), value :: solver, values
      character(kind=c_char), intent(in) :: name(*)
      integer(c_int64_t), value :: count
    end function

    integer(c_int) function reader(solver, name, result) bind(c)
      import
      type(c_ptr), value :: solver, result
      character(kind=c_char), intent(in) :: name(*)
    end function
  end interface

  procedure(copier), bind(c, name="mysolver_field") :: c_field
  procedure(copier), bind(c, name="mysolver_set_field") :: c_set_field
  procedure(copier), bind(c, name="mysolver_diagnostic") :: c_diagnostic
  procedure(reader), bind(c, name="mysolver_describe") :: c_describe
  procedure(reader), bind(c, name="mysolver_parameter") :: c_parameter

  interface
    type(c_ptr) function c_message() bind(c, name="mysolver_message")
      import
    end function

    integer(c_int) function c_create(given, solver) bind(c, name="mysolver_create")
      import
      type(settings), intent(in) :: given
      type(c_ptr), intent(out) :: solver
    end function

    integer(c_int) function c_create_on(ranks, given, solver) &
        bind(c, name="mysolver_create_on_handle")
      import
      integer(c_int), value :: ranks
      type(settings), intent(in) :: given
      type(c_ptr), intent(out) :: solver
    end function

    subroutine c_destroy(solver) bind(c, name="mysolver_destroy")
      import
      type(c_ptr), value :: solver
    end subroutine

    integer(c_int) function c_initialize(solver) bind(c, name="mysolver_initialize")
      import
      type(c_ptr), value :: solver
    end function

    integer(c_int) function c_step(solver, steps) bind(c, name="mysolver_step")
      import
      type(c_ptr), value :: solver
      integer(c_int64_t), value :: steps
    end function

    integer(c_int) function c_advance_to(solver, time) bind(c, name="mysolver_advance_to")
      import
      type(c_ptr), value :: solver
      real(c_double), value :: time
    end function

    integer(c_int) function c_next_time_step(solver, length) &
        bind(c, name="mysolver_next_time_step")
      import
      type(c_ptr), value :: solver
      real(c_double), intent(out) :: length
    end function

    integer(c_int) function c_step_at_most(solver, longest) &
        bind(c, name="mysolver_step_at_most")
      import
      type(c_ptr), value :: solver
      real(c_double), value :: longest
    end function

    real(c_double) function c_time(solver) bind(c, name="mysolver_time")
      import
      type(c_ptr), value :: solver
    end function

    integer(c_int64_t) function c_step_count(solver) bind(c, name="mysolver_step_count")
      import
      type(c_ptr), value :: solver
    end function

    integer(c_int) function c_record_probes(solver) bind(c, name="mysolver_record_probes")
      import
      type(c_ptr), value :: solver
    end function

    integer(c_int) function c_set_clock(solver, time, step_count) bind(c, name="mysolver_set_clock")
      import
      type(c_ptr), value :: solver
      real(c_double), value :: time
      integer(c_int64_t), value :: step_count
    end function

    integer(c_int) function c_set_parameter(solver, name, number) &
        bind(c, name="mysolver_set_parameter")
      import
      type(c_ptr), value :: solver
      character(kind=c_char), intent(in) :: name(*)
      real(c_double), value :: number
    end function

    integer(c_int) function c_check_shape(solver, name, lengths, subscripts) &
        bind(c, name="mysolver_check_shape")
      import
      type(c_ptr), value :: solver
      character(kind=c_char), intent(in) :: name(*)
      integer(c_int64_t), intent(in) :: lengths(*)
      integer(c_int), value :: subscripts
    end function

    integer(c_int) function c_set_table(solver, name, values, lengths, subscripts) &
        bind(c, name="mysolver_set_table")
      import
      type(c_ptr), value :: solver, values
      character(kind=c_char), intent(in) :: name(*)
      integer(c_int64_t), intent(in) :: lengths(*)
      integer(c_int), value :: subscripts
    end function
  end interface

contains

  function mysolver_message() result(text)
    character(:), allocatable :: text
    character(kind=c_char), pointer :: letters(:)
    call c_f_pointer(c_message(), letters, [huge(0)])
    text = ""
    do while (letters(len(text) + 1) /= c_null_char)
      text = text // letters(len(text) + 1)
    end do
  end function

  ! `names` and `values` are parameters. `domain(:, axis)` is low and high. `comm` is an MPI communicator.
  function mysolver_create(solver, cells, names, values, domain, threads, defer_initial, &
      comm, split, backend) result(status)
    type(mysolver_solver), intent(out) :: solver
    integer, intent(in), optional :: cells(:), threads, comm, split(:)
    character(*), intent(in), optional :: names(:), backend
    real(c_double), intent(in), optional :: values(:), domain(:, :)
    logical, intent(in), optional :: defer_initial
    integer :: status, k
    type(settings) :: given
    type(assignment), allocatable, target :: assignments(:)
    character(kind=c_char, len=256), allocatable, target :: texts(:)
    character(kind=c_char, len=:), allocatable, target :: backend_text

    if (present(cells)) given%cells = reshape(cells, [3], pad=[0])
    if (present(split)) given%split = reshape(split, [3], pad=[0])
    if (present(domain)) given%domain = reshape(domain, [2, 3], pad=[0.0_c_double])
    if (present(threads)) given%threads = threads
    if (present(defer_initial)) given%defer_initial = merge(1, 0, defer_initial)
    if (present(backend)) backend_text = trim(backend) // c_null_char
    if (present(backend)) given%backend = c_loc(backend_text)
    if (present(names)) given%parameter_count = size(names)
    if (present(values)) given%parameter_count = max(given%parameter_count, size(values))
    allocate (assignments(given%parameter_count), texts(given%parameter_count))
    ! If the two do not pair up, the library finds a null pointer and refuses.
    if (present(names) .and. present(values) .and. given%parameter_count > 0) then
      do k = 1, min(size(names), size(values))
        texts(k) = trim(names(k)(:min(len(names), 255))) // c_null_char
        assignments(k) = assignment(c_loc(texts(k)), values(k))
      end do
      if (size(names) == size(values)) given%parameters = c_loc(assignments)
    end if
    if (present(comm)) then
      status = c_create_on(comm, given, solver%handle)
    else
      status = c_create(given, solver%handle)
    end if
  end function

  subroutine mysolver_destroy(solver)
    type(mysolver_solver), intent(inout) :: solver
    call c_destroy(solver%handle)
    solver%handle = c_null_ptr
  end subroutine

  integer function mysolver_initialize(solver) result(status)
    type(mysolver_solver), intent(in) :: solver
    status = c_initialize(solver%handle)
  end function

  integer function mysolver_step(solver, steps) result(status)
    type(mysolver_solver), intent(in) :: solver
    integer, intent(in) :: steps
    status = c_step(solver%handle, int(steps, c_int64_t))
  end function

  integer function mysolver_next_time_step(solver, length) result(status)
    type(mysolver_solver), intent(in) :: solver
    real(c_double), intent(out) :: length
    status = c_next_time_step(solver%handle, length)
  end function

  integer function mysolver_step_at_most(solver, longest) result(status)
    type(mysolver_solver), intent(in) :: solver
    real(c_double), intent(in) :: longest
    status = c_step_at_most(solver%handle, longest)
  end function

  integer function mysolver_advance_to(solver, time) result(status)
    type(mysolver_solver), intent(in) :: solver
    real(c_double), intent(in) :: time
    status = c_advance_to(solver%handle, time)
  end function

  real(c_double) function mysolver_time(solver) result(time)
    type(mysolver_solver), intent(in) :: solver
    time = c_time(solver%handle)
  end function

  integer(c_int64_t) function mysolver_step_count(solver) result(count)
    type(mysolver_solver), intent(in) :: solver
    count = c_step_count(solver%handle)
  end function

  integer function mysolver_set_clock(solver, time, step_count) result(status)
    type(mysolver_solver), intent(in) :: solver
    real(c_double), intent(in) :: time
    integer(c_int64_t), intent(in) :: step_count
    status = c_set_clock(solver%handle, time, step_count)
  end function

  integer function mysolver_record_probes(solver) result(status)
    type(mysolver_solver), intent(in) :: solver
    status = c_record_probes(solver%handle)
  end function

  integer function mysolver_describe(solver, name, array) result(status)
    type(mysolver_solver), intent(in) :: solver
    character(*), intent(in) :: name
    type(mysolver_array), intent(out), target :: array
    status = c_describe(solver%handle, trim(name) // c_null_char, c_loc(array))
  end function

  integer function mysolver_field(solver, name, values) result(status)
    type(mysolver_solver), intent(in) :: solver
    character(*), intent(in) :: name
    real(c_double), intent(out), contiguous, target :: values(..)
    status = c_check_shape(solver%handle, trim(name) // c_null_char, shape(values, kind=c_int64_t), rank(values))
    if (status /= 0) return
    status = c_field(solver%handle, trim(name) // c_null_char, c_loc(values), size(values, kind=c_int64_t))
  end function

  integer function mysolver_set_field(solver, name, values) result(status)
    type(mysolver_solver), intent(in) :: solver
    character(*), intent(in) :: name
    real(c_double), intent(in), contiguous, target :: values(..)
    status = c_check_shape(solver%handle, trim(name) // c_null_char, shape(values, kind=c_int64_t), rank(values))
    if (status /= 0) return
    status = c_set_field(solver%handle, trim(name) // c_null_char, c_loc(values), size(values, kind=c_int64_t))
  end function

  integer function mysolver_diagnostic(solver, name, values) result(status)
    type(mysolver_solver), intent(in) :: solver
    character(*), intent(in) :: name
    real(c_double), intent(out), contiguous, target :: values(..)
    status = c_check_shape(solver%handle, trim(name) // c_null_char, shape(values, kind=c_int64_t), rank(values))
    if (status /= 0) return
    status = c_diagnostic(solver%handle, trim(name) // c_null_char, c_loc(values), size(values, kind=c_int64_t))
  end function

  integer function mysolver_parameter(solver, name, number) result(status)
    type(mysolver_solver), intent(in) :: solver
    character(*), intent(in) :: name
    real(c_double), intent(out), target :: number
    status = c_parameter(solver%handle, trim(name) // c_null_char, c_loc(number))
  end function

  integer function mysolver_set_parameter(solver, name, number) result(status)
    type(mysolver_solver), intent(in) :: solver
    character(*), intent(in) :: name
    real(c_double), intent(in) :: number
    status = c_set_parameter(solver%handle, trim(name) // c_null_char, number)
  end function

  integer function mysolver_set_table(solver, name, values) result(status)
    type(mysolver_solver), intent(in) :: solver
    character(*), intent(in) :: name
    real(c_double), intent(in), contiguous, target :: values(..)
    status = c_set_table(solver%handle, trim(name) // c_null_char, c_loc(values), &
        shape(values, kind=c_int64_t), rank(values))
  end function

end module
