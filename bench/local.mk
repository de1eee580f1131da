EXTRA_DIST += \
	%D%/accuracy \
	%D%/architecture \
	%D%/compare \
	%D%/effects \
	%D%/fit \
	%D%/overhead \
	%D%/regression \
	%D%/search \
	%D%/search-speed \
	%D%/search.bash \
	%D%/spaces \
	%D%/stencil.awk \
	%D%/study \
	%D%/table-loss \
	%D%/table-speed \
	%D%/transfer
include %D%/campaign.mk
include %D%/enumerate.mk
include %D%/smm-host.mk
include %D%/fit-kernels.mk
include %D%/race/local.mk
include %D%/search.mk
