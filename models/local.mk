libcore_a_SOURCES += \
	%D%/blas.h \
	%D%/bottleneck.c \
	%D%/bottleneck.h \
	%D%/cells.c \
	%D%/cells.h \
	%D%/cholesky.c \
	%D%/cholesky.h \
	%D%/classifier.c \
	%D%/classifier.h \
	%D%/covariance.c \
	%D%/covariance.h \
	%D%/ensemble.c \
	%D%/ensemble.h \
	%D%/extent.c \
	%D%/extent.h \
	%D%/features.c \
	%D%/features.h \
	%D%/gp.c \
	%D%/gp.h \
	%D%/hinges.c \
	%D%/hinges.h \
	%D%/informative.c \
	%D%/informative.h \
	%D%/least_squares.c \
	%D%/least_squares.h \
	%D%/lenth.c \
	%D%/lenth.h \
	%D%/member.c \
	%D%/member.h \
	%D%/minimise.c \
	%D%/minimise.h \
	%D%/network.c \
	%D%/network.h \
	%D%/priors.h \
	%D%/simd.h \
	%D%/stepwise.c \
	%D%/stepwise.h \
	%D%/sweep.c \
	%D%/sweep.h \
	%D%/warp.c \
	%D%/warp.h
include %D%/simd.mk

EXTRA_PROGRAMS += bench/fit-kernels
bench_fit_kernels_SOURCES = bench/fit-kernels.c
bench_fit_kernels_LDADD = $(CORE_LIBS)
