libcore_a_SOURCES += \
	%D%/answer.c \
	%D%/answer.h \
	%D%/bins.c \
	%D%/bins.h \
	%D%/figure.c \
	%D%/figure.h \
	%D%/findings.c \
	%D%/findings.h \
	%D%/folder.c \
	%D%/folder.h \
	%D%/html.c \
	%D%/html.h \
	%D%/page.c \
	%D%/page.h \
	%D%/plot.h \
	%D%/plot_effects.c \
	%D%/plot_fit.c \
	%D%/plot_hardware.c \
	%D%/plot_runs.c \
	%D%/plot_shapes.c \
	%D%/report.c \
	%D%/report.h \
	%D%/sketch.c
