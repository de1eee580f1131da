libcore_a_SOURCES += \
	%D%/builds.c \
	%D%/builds.h \
	%D%/command.c \
	%D%/provenance.c \
	%D%/provenance.h \
	%D%/quoting.c \
	%D%/quoting.h \
	%D%/reading.c \
	%D%/reading.h \
	%D%/section.c \
	%D%/section.h \
	%D%/step.c \
	%D%/step.h \
	%D%/template.c \
	%D%/template.h
