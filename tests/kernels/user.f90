! Every call of the Fortran module, on the test driver, where host memory serves as device memory.
program user
    use, intrinsic :: iso_c_binding
    use gpusmm
    implicit none
    integer(c_int), parameter :: m = 3, n = 4, k = 2

    interface
        integer(c_int) function cuInit(flags) bind(c, name="cuInit")
            import
            integer(c_int), value :: flags
        end function
        integer(c_int) function retain(context, device) bind(c, name="cuDevicePrimaryCtxRetain")
            import
            type(c_ptr), intent(out) :: context
            integer(c_int), value :: device
        end function
        integer(c_int) function make_current(context) bind(c, name="cuCtxSetCurrent")
            import
            type(c_ptr), value :: context
        end function
    end interface

    real(c_double), target :: a(m, k), b(n, k), c(m, n), expected(m, n)
    real(c_float), target :: a4(m, k), b4(n, k), c4(m, n)
    complex(c_double_complex), target :: za(m, k), zb(n, k), zc(m, n), zbt(k, n)
    complex(c_float_complex), target :: ca(m, k), cb(n, k), cc(m, n)
    integer(c_int32_t), target :: entries(3, 2) = 1
    type(c_ptr), target :: at(3)
    type(c_ptr) :: context, plan
    integer :: i

    call check(cuInit(0))
    call check(retain(context, 0))
    call check(make_current(context))
    a = reshape([(i, i = 1, m * k)], [m, k])
    b = reshape([(7 - 2 * i, i = 1, n * k)], [n, k])
    a4 = real(a, c_float)
    b4 = real(b, c_float)
    expected = matmul(a, transpose(b))

    at = [c_loc(a), c_loc(b), c_loc(c)]
    call check(gpusmm_dgemm_strided(c_null_ptr, "N", "T", m, n, k, 1.0_c_double, at(1), m, &
        0_c_int64_t, at(2), n, 0_c_int64_t, 0.0_c_double, at(3), m, 0_c_int64_t, 1))
    call check(gpusmm_dgemm_pointers(c_null_ptr, "N", "T", m, n, k, 3.0_c_double, c_loc(at(1)), m, &
        c_loc(at(2)), n, 2.0_c_double, c_loc(at(3)), m, 1))
    call check(gpusmm_dstack(c_null_ptr, m, n, k, c_loc(entries), 2, 1, at(1), at(2), at(3)))
    call check(gpusmm_plan_create(GPUSMM_F64, [gpusmm_stack(m, n, k, 2, c_loc(entries))], 1, 1, plan))
    call check(gpusmm_plan_execute(plan, c_null_ptr, at(1), at(2), at(3)))
    call gpusmm_plan_free(plan)
    if (any(c /= 9 * expected)) error stop "wrong in double precision"

    at = [c_loc(a4), c_loc(b4), c_loc(c4)]
    call check(gpusmm_sgemm_strided(c_null_ptr, "N", "T", m, n, k, 1.0_c_float, at(1), m, &
        0_c_int64_t, at(2), n, 0_c_int64_t, 0.0_c_float, at(3), m, 0_c_int64_t, 1))
    call check(gpusmm_sgemm_pointers(c_null_ptr, "N", "T", m, n, k, 3.0_c_float, c_loc(at(1)), m, &
        c_loc(at(2)), n, 2.0_c_float, c_loc(at(3)), m, 1))
    call check(gpusmm_sstack(c_null_ptr, m, n, k, c_loc(entries), 2, 1, at(1), at(2), at(3)))
    if (any(c4 /= 7 * expected)) error stop "wrong in single precision"

    za = a * (0, 1)
    zb = b * (2, 0)
    zbt = transpose(zb)
    at = [c_loc(za), c_loc(zb), c_loc(zc)]
    call check(gpusmm_prepare_strided(GPUSMM_COMPLEX_F64, "N", "T", m, n, k, m, n, m))
    call check(gpusmm_prepare_pointers(GPUSMM_COMPLEX_F64, "N", "T", m, n, k, m, n, m))
    call check(gpusmm_prepare_stack(GPUSMM_COMPLEX_F64, "N", m, n, k))
    call check(gpusmm_zgemm_strided(c_null_ptr, "N", "T", m, n, k, (0d0, 1d0), at(1), m, &
        0_c_int64_t, at(2), n, 0_c_int64_t, (0d0, 0d0), at(3), m, 0_c_int64_t, 1))
    call check(gpusmm_zgemm_pointers(c_null_ptr, "N", "T", m, n, k, (3d0, 0d0), c_loc(at(1)), m, &
        c_loc(at(2)), n, (2d0, 0d0), c_loc(at(3)), m, 1))
    call check(gpusmm_zstack(c_null_ptr, m, n, k, c_loc(entries), 2, 1, at(1), at(2), at(3)))
    call check(gpusmm_run_stack(c_null_ptr, GPUSMM_COMPLEX_F64, "N", m, n, k, c_loc(entries), 1, &
        1, at(1), c_loc(zbt), at(3)))
    if (any(zc /= (-4, 12) * expected)) error stop "wrong in complex double precision"

    ca = cmplx(za, kind=c_float)
    cb = cmplx(zb, kind=c_float)
    at = [c_loc(ca), c_loc(cb), c_loc(cc)]
    call check(gpusmm_cgemm_strided(c_null_ptr, "N", "T", m, n, k, (0.0, 1.0), at(1), m, &
        0_c_int64_t, at(2), n, 0_c_int64_t, (0.0, 0.0), at(3), m, 0_c_int64_t, 1))
    call check(gpusmm_cgemm_pointers(c_null_ptr, "N", "T", m, n, k, (3.0, 0.0), c_loc(at(1)), m, &
        c_loc(at(2)), n, (2.0, 0.0), c_loc(at(3)), m, 1))
    call check(gpusmm_cstack(c_null_ptr, m, n, k, c_loc(entries), 2, 1, at(1), at(2), at(3)))
    if (any(cc /= (-4, 10) * expected)) error stop "wrong in complex single precision"

    if (gpusmm_load_table("missing.csv   ") /= GPUSMM_BAD_TABLE) error stop "no error"
    if (index(gpusmm_last_error(), "missing.csv: ") == 0) error stop "no message"

contains

    subroutine check(status)
        integer(c_int), intent(in) :: status
        if (status == GPUSMM_OK) return
        print *, gpusmm_last_error()
        error stop
    end subroutine
end program
