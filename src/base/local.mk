libcore_a_SOURCES += \
	%D%/error.c \
	%D%/error.h \
	%D%/meter.c \
	%D%/meter.h \
	%D%/metric.c \
	%D%/metric.h \
	%D%/output.c \
	%D%/output.h \
	%D%/points.c \
	%D%/points.h \
	%D%/random.c \
	%D%/random.h \
	%D%/status.c \
	%D%/status.h \
	%D%/value.c \
	%D%/value.h
