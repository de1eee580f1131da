libcore_a_SOURCES += \
	%D%/drift.c \
	%D%/drift.h \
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
	%D%/repeats.c \
	%D%/repeats.h \
	%D%/runs.c \
	%D%/runs.h \
	%D%/transform.c \
	%D%/transform.h
