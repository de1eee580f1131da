libcore_a_SOURCES += \
	%D%/contrasts.c \
	%D%/contrasts.h \
	%D%/effects.c \
	%D%/effects.h \
	%D%/explanation.c \
	%D%/explanation.h \
	%D%/explanation_json.c \
	%D%/explanation_print.c \
	%D%/key_factors.c \
	%D%/key_factors.h
