# GPUDSE_OPENCL
# Find the OpenCL headers. Nothing is linked: the ICD loader is opened at run time.
# Sets opencl_summary and the conditional and define HAVE_OPENCL.
AC_DEFUN([GPUDSE_OPENCL], [
AC_ARG_WITH([opencl],
    [AS_HELP_STRING([--without-opencl], [leave out the opencl back end])], [], [with_opencl=auto])
have_opencl=no
AS_IF([test "$with_opencl" != no],
    [AC_CHECK_HEADER([CL/cl.h], [have_opencl=yes], [], [@%:@define CL_TARGET_OPENCL_VERSION 120])])
AS_IF([test $have_opencl = yes],
    [opencl_summary=built
     AC_SEARCH_LIBS([dlopen], [dl])
     AC_DEFINE([HAVE_OPENCL], [1], [Define if the OpenCL headers are present.])],
    [opencl_summary="left out (it needs CL/cl.h; Debian: opencl-c-headers)"
     AS_CASE([$with_opencl], [no|auto], [], [AC_MSG_ERROR([CL/cl.h is missing (Debian: opencl-c-headers)])])])
AM_CONDITIONAL([HAVE_OPENCL], [test $have_opencl = yes])
dnl Only the tests have a layer.
AC_CHECK_HEADER([CL/cl_layer.h], [], [], [@%:@define CL_TARGET_OPENCL_VERSION 300])
AM_CONDITIONAL([HAVE_OPENCL_LAYERS], [test "$ac_cv_header_CL_cl_layer_h" = yes])
])
