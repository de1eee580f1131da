libcore_a_SOURCES += \
	%D%/confirm.c \
	%D%/confirm.h \
	%D%/disturbance.c \
	%D%/disturbance.h \
	%D%/focus.c \
	%D%/focus.h \
	%D%/guided.c \
	%D%/guided.h \
	%D%/key_factors.c \
	%D%/key_factors.h \
	%D%/sampling.c \
	%D%/sampling.h \
	%D%/strategy.c \
	%D%/strategy.h \
	%D%/strategy_aggregate.c \
	%D%/strategy_best.c \
	%D%/strategy_each.c \
	%D%/strategy_model.c \
	%D%/strategy_table.c \
	%D%/strategy_two_tier.c \
	%D%/strategy_two_tier.h \
	%D%/study_model.c \
	%D%/study_model.h \
	%D%/tune.c \
	%D%/tune.h
