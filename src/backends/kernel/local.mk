libcore_a_SOURCES += \
	%D%/argument.c %D%/argument.h \
	%D%/contents.c %D%/contents.h \
	%D%/data.c %D%/data.h \
	%D%/declaration.c %D%/declaration.h \
	%D%/device.h \
	%D%/element.h \
	%D%/failure.c %D%/failure.h \
	%D%/launch.c %D%/launch.h \
	%D%/reference.c %D%/reference.h \
	%D%/runner.c %D%/runner.h \
	%D%/samples.c %D%/samples.h \
	%D%/section.c %D%/section.h \
	%D%/settings.c %D%/settings.h \
	%D%/sources.c \
	%D%/timing.c %D%/timing.h
