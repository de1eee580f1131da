# GPUDSE_CUDA
# Find the CUDA toolkit's headers. Nothing is linked: the libraries are opened at run time.
# Sets CUDA_HOME, CUDA_CPPFLAGS, cuda_summary and the conditional and define HAVE_CUDA.
AC_DEFUN([GPUDSE_CUDA], [
AC_REQUIRE([AC_CANONICAL_HOST])
AC_ARG_WITH([cuda],
    [AS_HELP_STRING([--with-cuda@<:@=DIR@:>@], [the CUDA toolkit (default: CUDA_HOME, or where nvcc is)])],
    [], [with_cuda=auto])
AS_CASE([$with_cuda],
    [no], [CUDA_HOME=],
    [yes|auto], [AC_PATH_PROG([NVCC], [nvcc], [/usr/local/cuda/bin/nvcc])
                 : "${CUDA_HOME:=${NVCC%/bin/nvcc}}"],
    [CUDA_HOME=$with_cuda])

dnl Where a toolkit keeps its include, lib64 and lib folders: as NVIDIA's installer lays it out, as
dnl conda does, and as pip does for CUDA 12, with a folder for each wheel.
cuda_parts=". extras/CUPTI targets/$host_cpu-linux targets/sbsa-linux"
cuda_parts="$cuda_parts cuda_runtime cuda_nvcc cuda_cccl cuda_nvrtc cuda_cupti cublas"

have_cuda=no
AS_IF([test -n "$CUDA_HOME"], [
    CUDA_CPPFLAGS=
    for part in $cuda_parts; do
        AS_IF([test -d "$CUDA_HOME/$part/include"],
            [CUDA_CPPFLAGS="$CUDA_CPPFLAGS -isystem $CUDA_HOME/$part/include"])
    done
    saved_CPPFLAGS=$CPPFLAGS
    CPPFLAGS="$CPPFLAGS $CUDA_CPPFLAGS"
    have_cuda=yes
    AC_CHECK_HEADERS([cuda.h nvrtc.h cupti_range_profiler.h], [], [have_cuda=no])
    CPPFLAGS=$saved_CPPFLAGS])

AS_IF([test $have_cuda = yes],
    [cuda_summary="built against $CUDA_HOME"
     AC_DEFINE([HAVE_CUDA], [1], [Define if the CUDA toolkit's headers are present.])
     AC_DEFINE_UNQUOTED([CUDA_HOME], ["$CUDA_HOME"], [The CUDA toolkit used for the build.])
     AC_DEFINE_UNQUOTED([CUDA_PARTS], [$(printf '"%s", ' $cuda_parts)NULL],
         [The folders of a toolkit that may hold include, lib64 or lib.])],
    [CUDA_CPPFLAGS=
     cuda_summary="left out (they need the headers of CUDA 12.6.2 or later, with NVRTC and CUPTI)"
     AS_CASE([$with_cuda], [no|auto], [],
         [AC_MSG_ERROR([no toolkit of CUDA 12.6.2 or later, with NVRTC and CUPTI, in $CUDA_HOME])])])

dnl The stand-ins for NVRTC and CUPTI in tests/ pass some calls on to the real libraries.
AS_IF([test $have_cuda = yes], [
    GPUDSE_CUDA_LIBRARY([NVRTC], [libnvrtc])
    GPUDSE_CUDA_LIBRARY([CUPTI], [libcupti])])
AC_SUBST([CUDA_HOME])
AC_SUBST([CUDA_CPPFLAGS])
AM_CONDITIONAL([HAVE_CUDA], [test $have_cuda = yes])
])

# GPUDSE_CUDA_LIBRARY(NAME, STEM)
# Define NAME_LIBRARY as the path of the toolkit's STEM.so.MAJOR, or as "" if it has none.
AC_DEFUN([GPUDSE_CUDA_LIBRARY], [
cuda_library=
for part in $cuda_parts; do
    for file in "$CUDA_HOME/$part"/lib64/$2.so.?? "$CUDA_HOME/$part"/lib/$2.so.?? \
        "$CUDA_HOME/$part"/lib/*-linux-gnu/$2.so.??; do
        AS_IF([test -z "$cuda_library" && test -e "$file"], [cuda_library=$file])
    done
done
AC_DEFINE_UNQUOTED([$1_LIBRARY], ["$cuda_library"], [The toolkit's $2.])
])
