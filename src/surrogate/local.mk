libcore_a_SOURCES += \
	%D%/automatic.c \
	%D%/automatic.h \
	%D%/bottleneck_model.c \
	%D%/bottleneck_model.h \
	%D%/encoding.c \
	%D%/encoding.h \
	%D%/feasibility.c \
	%D%/feasibility.h \
	%D%/formula.c \
	%D%/formula.h \
	%D%/formula_parse.c \
	%D%/model_matrix.c \
	%D%/model_matrix.h \
	%D%/regression.c \
	%D%/regression.h \
	%D%/risk.c \
	%D%/risk.h \
	%D%/surrogate.c \
	%D%/surrogate.h \
	%D%/table_model.c \
	%D%/table_model.h \
	%D%/terms.c \
	%D%/terms.h \
	%D%/traits.c \
	%D%/traits.h
