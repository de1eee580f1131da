libcore_a_SOURCES += \
	%D%/backends.c \
	%D%/replay.c

include %D%/opencl/local.mk
