libcore_a_SOURCES += \
	%D%/add_run.c \
	%D%/copies.c \
	%D%/fingerprint_lines.c \
	%D%/fingerprint_lines.h \
	%D%/import.c \
	%D%/import.h \
	%D%/import_copies.c \
	%D%/import_revisions.c \
	%D%/importing.h \
	%D%/internal.h \
	%D%/location.c \
	%D%/queue.c \
	%D%/revisions.c \
	%D%/runs.c \
	%D%/schema.c \
	%D%/sql.c \
	%D%/stored_model.c \
	%D%/stored_space.c \
	%D%/study.c \
	%D%/study.h \
	%D%/validity.c \
	%D%/validity.h
