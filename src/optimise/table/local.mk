libcore_a_SOURCES += src/optimise/study_model.c src/optimise/study_model.h
libcore_a_SOURCES += \
	%D%/aggregate.c \
	%D%/aggregate.h \
	%D%/candidates.c \
	%D%/candidates.h \
	%D%/contenders.c \
	%D%/contenders.h \
	%D%/gain.c \
	%D%/gain.h \
	%D%/limits.c \
	%D%/limits.h \
	%D%/local_search.c \
	%D%/local_search.h \
	%D%/ranker.c \
	%D%/ranker.h \
	%D%/rows.c \
	%D%/rows.h \
	%D%/table.c \
	%D%/table.h \
	%D%/table_c.c \
	%D%/table_print.c
