libcore_a_SOURCES += \
	%D%/design.c \
	%D%/design.h \
	%D%/design_notes.c \
	%D%/design_notes.h \
	%D%/factors.c \
	%D%/factors.h \
	%D%/placement.c \
	%D%/placement.h
