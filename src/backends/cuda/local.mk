libcore_a_SOURCES += \
	%D%/absent.h \
	%D%/backend_cuda.c \
	%D%/knobs.c %D%/knobs.h \
	%D%/language.h
EXTRA_DIST += %D%/support.cu %D%/compat/string %D%/include/limits.cuh %D%/include/stdint.cuh

if HAVE_CUDA
AM_CPPFLAGS += -idirafter $(srcdir)/%D%/compat
libcore_a_SOURCES += \
	%D%/counter_set.c %D%/counter_set.h \
	%D%/counters.c %D%/counters.h \
	%D%/cuda_library.c %D%/cuda_library.h \
	%D%/cupti_library.c %D%/cupti_library.h \
	%D%/device.c %D%/device.h \
	%D%/gpu.c %D%/gpu.h \
	%D%/library.h \
	%D%/monitor.c %D%/monitor.h %D%/nvml_calls.h \
	%D%/harness.c %D%/harness.h \
	%D%/program.c %D%/program.h \
	%D%/support.c %D%/support.h \
	%D%/timer.c %D%/timer.h \
	%D%/trace.c %D%/trace.h \
	%D%/variant.c %D%/variant.h

BUILT_SOURCES += src/backends/kernel/element.h.inc %D%/support.cu.inc \
	%D%/include/limits.cuh.inc %D%/include/stdint.cuh.inc
src/backends/kernel/element.h.inc: src/backends/kernel/element.h
	$(EMBED)
%D%/support.cu.inc: %D%/support.cu
	$(EMBED)
%D%/include/limits.cuh.inc: %D%/include/limits.cuh
	$(EMBED)
%D%/include/stdint.cuh.inc: %D%/include/stdint.cuh
	$(EMBED)
endif
