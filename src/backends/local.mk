libcore_a_SOURCES += \
	%D%/backends.c \
	%D%/replay.c
