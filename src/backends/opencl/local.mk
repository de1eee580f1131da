libcore_a_SOURCES += %D%/absent.h %D%/backend_opencl.c %D%/device.h

if HAVE_OPENCL
libcore_a_SOURCES += \
	%D%/compiler.c %D%/compiler.h \
	%D%/device.c \
	%D%/memory.c %D%/memory.h \
	%D%/precompiler.c %D%/precompiler.h \
	%D%/runtime.c %D%/runtime.h \
	%D%/signature.c %D%/signature.h
endif
