gpudse_SOURCES += \
	%D%/cli.h \
	%D%/commands.c \
	%D%/compare.c \
	%D%/devices.c \
	%D%/drop.c \
	%D%/export.c \
	%D%/fit.c \
	%D%/import.c \
	%D%/listing.c \
	%D%/listing.h \
	%D%/main.c \
	%D%/measure.c \
	%D%/open.c \
	%D%/options.c \
	%D%/precompiler.c \
	%D%/predict.c \
	%D%/report.c \
	%D%/sample.c \
	%D%/space.c \
	%D%/status.c \
	%D%/try.c \
	%D%/tune.c \
	%D%/worker.c
