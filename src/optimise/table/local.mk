libcore_a_SOURCES += \
	%D%/aggregate.c \
	%D%/aggregate.h \
	%D%/candidates.c \
	%D%/candidates.h \
	%D%/columns.c \
	%D%/columns.h \
	%D%/contenders.c \
	%D%/contenders.h \
	%D%/front.c \
	%D%/front.h \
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
	%D%/table_c.c
