libcore_a_SOURCES += \
	%D%/count.c \
	%D%/criteria.c \
	%D%/defaults.c \
	%D%/draw.c \
	%D%/expr.h \
	%D%/expr_bounds.c \
	%D%/expr_eval.c \
	%D%/expr_logic.c \
	%D%/expr_parse.c \
	%D%/expr_token.c \
	%D%/internals.h \
	%D%/level_order.c \
	%D%/level_order.h \
	%D%/levels.c \
	%D%/narrow.c \
	%D%/node.c \
	%D%/node.h \
	%D%/node_parse.c \
	%D%/parameter.c \
	%D%/parse.c \
	%D%/plan.c \
	%D%/range.c \
	%D%/section.c \
	%D%/section.h \
	%D%/space.c \
	%D%/space.h \
	%D%/term.h
