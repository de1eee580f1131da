libcore_a_SOURCES += \
	%D%/add_run.c \
	%D%/copies.c \
	%D%/import.c \
	%D%/import.h \
	%D%/internal.h \
	%D%/queue.c \
	%D%/revisions.c \
	%D%/runs.c \
	%D%/schema.c \
	%D%/sql.c \
	%D%/stored_model.c \
	%D%/stored_space.c \
	%D%/study.c \
	%D%/study.h
