AC_INIT([gpudse], [0.1.0])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIR([m4])
AC_CONFIG_HEADERS([config.h])
AC_REQUIRE_AUX_FILE([tap-driver.sh])
AM_INIT_AUTOMAKE([1.14 foreign subdir-objects tar-ustar])
AM_SILENT_RULES([yes])

AC_PROG_CC
AC_PROG_CXX
AC_PROG_AWK
AM_PROG_AR
LT_INIT([disable-static])
AC_OPENMP

PKG_CHECK_MODULES([DEPS], [glib-2.0 >= 2.68 sqlite3 >= 3.34 yaml-0.1 zlib])
PKG_CHECK_MODULES([GSL], [gsl >= 2.6])
AC_CHECK_LIB([csv], [csv_init], [DEPS_LIBS="$DEPS_LIBS -lcsv"],
    [AC_MSG_ERROR([libcsv is missing (Debian: libcsv-dev)])])
PKG_CHECK_MODULES([OPENBLAS], [openblas],
    [blas=OpenBLAS
     GSL_LIBS="$(echo "$GSL_LIBS" | sed 's/-lgslcblas//') -Wl,--push-state,--no-as-needed $OPENBLAS_LIBS -Wl,--pop-state"
     AC_DEFINE([HAVE_OPENBLAS], [1], [Define if GSL runs on OpenBLAS.])],
    [blas="GSL's own (slow; install OpenBLAS)"])
PKG_CHECK_MODULES([CMOCKA], [cmocka], [], [AC_MSG_WARN([cmocka is missing: 'make check' needs it])])

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat compiler warnings as errors])])
AC_SUBST([WARNINGS], ["-Wall -Wextra"])
AS_IF([test "$enable_werror" = yes], [WARNINGS="$WARNINGS -Werror"])

GPUDSE_CUDA
GPUDSE_OPENCL
GPUDSE_KERNELS

AC_CONFIG_FILES([Makefile])
AC_OUTPUT
AC_MSG_NOTICE([BLAS: $blas])
AC_MSG_NOTICE([GPU parts: $cuda_summary])
AC_MSG_NOTICE([OpenCL back end: $opencl_summary])
