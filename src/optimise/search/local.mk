libcore_a_SOURCES += \
	%D%/bayes_opt.c \
	%D%/bayes_opt.h \
	%D%/constants.h \
	%D%/hypervolume.c \
	%D%/hypervolume.h \
	%D%/initial_design.c \
	%D%/initial_design.h \
	%D%/neighbours.c \
	%D%/neighbours.h \
	%D%/ridge.c \
	%D%/ridge.h \
	%D%/search_prior.c \
	%D%/search_prior.h \
	%D%/source.c \
	%D%/source.h \
	%D%/transfer.c \
	%D%/transfer.h \
	%D%/warped_model.c \
	%D%/warped_model.h \
	src/optimise/strategy_best.h
