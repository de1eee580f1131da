libcore_a_SOURCES += \
	%D%/narrow.c \
	%D%/narrow.h \
	%D%/objective.c \
	%D%/objective.h \
	%D%/observations.c \
	%D%/observations.h \
	%D%/observed.c \
	%D%/observed.h \
	%D%/pareto.c \
	%D%/pareto.h \
	%D%/ranking.c \
	%D%/ranking.h \
	%D%/runs.c \
	%D%/runs.h \
	%D%/transform.c \
	%D%/transform.h
