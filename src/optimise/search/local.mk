libcore_a_SOURCES += \
	%D%/bayes_opt.c \
	%D%/bayes_opt.h \
	%D%/neighbours.c \
	%D%/neighbours.h \
	%D%/search_prior.c \
	%D%/search_prior.h \
	%D%/source.c \
	%D%/transfer.c \
	%D%/transfer.h
