libcore_a_SOURCES += \
	%D%/backend_smm.c \
	%D%/builtin.c %D%/builtin.h \
	%D%/smm_section.c %D%/smm_section.h

if HAVE_CUDA
libcore_a_SOURCES += %D%/smm_workload.c %D%/smm_workload.h
endif
