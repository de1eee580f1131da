if HAVE_CUDA
EXTRA_PROGRAMS += %D%/smm-host
%C%_smm_host_SOURCES = %D%/smm-host.c tests/kernels/draw.c
%C%_smm_host_LDADD = $(KERNEL_LIBS) $(DEPS_LIBS) -lm
endif
