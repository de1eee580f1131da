! libgpusmm for Fortran 2008: compile this file with your program, and link with -lgpusmm.
! The calls are those of libgpusmm(3). Streams, plans and device addresses are type(c_ptr).
module gpusmm
    use, intrinsic :: iso_c_binding
    implicit none
    private
    public :: gpusmm_dgemm_strided, gpusmm_sgemm_strided, gpusmm_zgemm_strided, gpusmm_cgemm_strided
    public :: gpusmm_dgemm_pointers, gpusmm_sgemm_pointers
    public :: gpusmm_zgemm_pointers, gpusmm_cgemm_pointers
    public :: gpusmm_dstack, gpusmm_sstack, gpusmm_zstack, gpusmm_cstack, gpusmm_run_stack
    public :: gpusmm_prepare_stack, gpusmm_prepare_strided, gpusmm_prepare_pointers
    public :: gpusmm_plan_create, gpusmm_plan_execute, gpusmm_plan_free
    public :: gpusmm_load_table, gpusmm_last_error

    integer(c_int), parameter, public :: GPUSMM_MAX_SIZE = 256
    integer(c_int), parameter, public :: GPUSMM_F64 = 0, GPUSMM_F32 = 1, &
        GPUSMM_COMPLEX_F64 = 2, GPUSMM_COMPLEX_F32 = 3
    integer(c_int), parameter, public :: GPUSMM_OK = 0, GPUSMM_BAD_ARGUMENT = 1, &
        GPUSMM_NO_DEVICE = 2, GPUSMM_COMPILE_FAILED = 3, GPUSMM_CUDA_FAILED = 4, &
        GPUSMM_BAD_TABLE = 5, GPUSMM_NO_MEMORY = 6

    type, bind(c), public :: gpusmm_stack
        integer(c_int) :: m, n, k, count
        type(c_ptr) :: entries ! c_loc of an integer(c_int32_t) array (3, count) on the host
    end type

    interface
        integer(c_int) function gpusmm_dgemm_strided(stream, transpose_a, transpose_b, m, n, k, &
                alpha, a, lda, stride_a, b, ldb, stride_b, beta, c, ldc, stride_c, count) bind(c)
            import
            type(c_ptr), value :: stream, a, b, c
            character(kind=c_char), value :: transpose_a, transpose_b
            integer(c_int), value :: m, n, k, lda, ldb, ldc, count
            integer(c_int64_t), value :: stride_a, stride_b, stride_c
            real(c_double), value :: alpha, beta
        end function

        integer(c_int) function gpusmm_sgemm_strided(stream, transpose_a, transpose_b, m, n, k, &
                alpha, a, lda, stride_a, b, ldb, stride_b, beta, c, ldc, stride_c, count) bind(c)
            import
            type(c_ptr), value :: stream, a, b, c
            character(kind=c_char), value :: transpose_a, transpose_b
            integer(c_int), value :: m, n, k, lda, ldb, ldc, count
            integer(c_int64_t), value :: stride_a, stride_b, stride_c
            real(c_float), value :: alpha, beta
        end function

        integer(c_int) function gpusmm_zgemm_strided(stream, transpose_a, transpose_b, m, n, k, &
                alpha, a, lda, stride_a, b, ldb, stride_b, beta, c, ldc, stride_c, count) bind(c)
            import
            type(c_ptr), value :: stream, a, b, c
            character(kind=c_char), value :: transpose_a, transpose_b
            integer(c_int), value :: m, n, k, lda, ldb, ldc, count
            integer(c_int64_t), value :: stride_a, stride_b, stride_c
            complex(c_double_complex), intent(in) :: alpha, beta
        end function

        integer(c_int) function gpusmm_cgemm_strided(stream, transpose_a, transpose_b, m, n, k, &
                alpha, a, lda, stride_a, b, ldb, stride_b, beta, c, ldc, stride_c, count) bind(c)
            import
            type(c_ptr), value :: stream, a, b, c
            character(kind=c_char), value :: transpose_a, transpose_b
            integer(c_int), value :: m, n, k, lda, ldb, ldc, count
            integer(c_int64_t), value :: stride_a, stride_b, stride_c
            complex(c_float_complex), intent(in) :: alpha, beta
        end function

        integer(c_int) function gpusmm_dgemm_pointers(stream, transpose_a, transpose_b, m, n, &
                k, alpha, a, lda, b, ldb, beta, c, ldc, count) bind(c)
            import
            type(c_ptr), value :: stream, a, b, c
            character(kind=c_char), value :: transpose_a, transpose_b
            integer(c_int), value :: m, n, k, lda, ldb, ldc, count
            real(c_double), value :: alpha, beta
        end function

        integer(c_int) function gpusmm_sgemm_pointers(stream, transpose_a, transpose_b, m, n, &
                k, alpha, a, lda, b, ldb, beta, c, ldc, count) bind(c)
            import
            type(c_ptr), value :: stream, a, b, c
            character(kind=c_char), value :: transpose_a, transpose_b
            integer(c_int), value :: m, n, k, lda, ldb, ldc, count
            real(c_float), value :: alpha, beta
        end function

        integer(c_int) function gpusmm_zgemm_pointers(stream, transpose_a, transpose_b, m, n, &
                k, alpha, a, lda, b, ldb, beta, c, ldc, count) bind(c)
            import
            type(c_ptr), value :: stream, a, b, c
            character(kind=c_char), value :: transpose_a, transpose_b
            integer(c_int), value :: m, n, k, lda, ldb, ldc, count
            complex(c_double_complex), intent(in) :: alpha, beta
        end function

        integer(c_int) function gpusmm_cgemm_pointers(stream, transpose_a, transpose_b, m, n, &
                k, alpha, a, lda, b, ldb, beta, c, ldc, count) bind(c)
            import
            type(c_ptr), value :: stream, a, b, c
            character(kind=c_char), value :: transpose_a, transpose_b
            integer(c_int), value :: m, n, k, lda, ldb, ldc, count
            complex(c_float_complex), intent(in) :: alpha, beta
        end function

        integer(c_int) function gpusmm_dstack(stream, m, n, k, entries, count, base, a, b, c) &
                bind(c)
            import
            type(c_ptr), value :: stream, entries, a, b, c
            integer(c_int), value :: m, n, k, count, base
        end function

        integer(c_int) function gpusmm_sstack(stream, m, n, k, entries, count, base, a, b, c) &
                bind(c)
            import
            type(c_ptr), value :: stream, entries, a, b, c
            integer(c_int), value :: m, n, k, count, base
        end function

        integer(c_int) function gpusmm_zstack(stream, m, n, k, entries, count, base, a, b, c) &
                bind(c)
            import
            type(c_ptr), value :: stream, entries, a, b, c
            integer(c_int), value :: m, n, k, count, base
        end function

        integer(c_int) function gpusmm_cstack(stream, m, n, k, entries, count, base, a, b, c) &
                bind(c)
            import
            type(c_ptr), value :: stream, entries, a, b, c
            integer(c_int), value :: m, n, k, count, base
        end function

        integer(c_int) function gpusmm_run_stack(stream, precision, transpose_b, m, n, k, &
                entries, count, base, a, b, c) bind(c)
            import
            type(c_ptr), value :: stream, entries, a, b, c
            character(kind=c_char), value :: transpose_b
            integer(c_int), value :: precision, m, n, k, count, base
        end function

        integer(c_int) function gpusmm_prepare_stack(precision, transpose_b, m, n, k) bind(c)
            import
            character(kind=c_char), value :: transpose_b
            integer(c_int), value :: precision, m, n, k
        end function

        integer(c_int) function gpusmm_prepare_strided(precision, transpose_a, transpose_b, &
                m, n, k, lda, ldb, ldc) bind(c)
            import
            character(kind=c_char), value :: transpose_a, transpose_b
            integer(c_int), value :: precision, m, n, k, lda, ldb, ldc
        end function

        integer(c_int) function gpusmm_prepare_pointers(precision, transpose_a, transpose_b, &
                m, n, k, lda, ldb, ldc) bind(c)
            import
            character(kind=c_char), value :: transpose_a, transpose_b
            integer(c_int), value :: precision, m, n, k, lda, ldb, ldc
        end function

        integer(c_int) function gpusmm_plan_create(precision, stacks, count, base, plan) bind(c)
            import
            integer(c_int), value :: precision, count, base
            type(gpusmm_stack), intent(in) :: stacks(*)
            type(c_ptr), intent(out) :: plan
        end function

        integer(c_int) function gpusmm_plan_execute(plan, stream, a, b, c) bind(c)
            import
            type(c_ptr), value :: plan, stream, a, b, c
        end function

        subroutine gpusmm_plan_free(plan) bind(c)
            import
            type(c_ptr), value :: plan
        end subroutine

        integer(c_int) function load_table(path) bind(c, name="gpusmm_load_table")
            import
            character(kind=c_char), intent(in) :: path(*)
        end function

        type(c_ptr) function last_error() bind(c, name="gpusmm_last_error")
            import
        end function

        integer(c_size_t) function strlen(text) bind(c)
            import
            type(c_ptr), value :: text
        end function
    end interface

contains

    integer(c_int) function gpusmm_load_table(path)
        character(*), intent(in) :: path
        gpusmm_load_table = load_table(trim(path) // c_null_char)
    end function

    function gpusmm_last_error() result(message)
        character(:), allocatable :: message
        character(kind=c_char), pointer :: letters(:)
        call c_f_pointer(last_error(), letters, [strlen(last_error())])
        message = transfer(letters, repeat(" ", size(letters)))
    end function
end module
