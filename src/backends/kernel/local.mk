libcore_a_SOURCES += \
	%D%/argument.c \
	%D%/argument.h \
	%D%/element.h \
	%D%/failure.c \
	%D%/failure.h \
	%D%/samples.c \
	%D%/samples.h \
	%D%/settings.c \
	%D%/settings.h
