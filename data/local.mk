nobase_dist_pkgdata_DATA += \
	%D%/architecture/gemm.s \
	%D%/architecture/space.yaml \
	%D%/architecture/spmv.s \
	%D%/architecture/stencil.s \
	%D%/demo \
	%D%/gpgpu-sim/overrides.config.in \
	%D%/gpgpu-sim/space.yaml \
	%D%/matmul/matmul.cl \
	%D%/matmul/space.yaml \
	%D%/small-gemm/demo \
	%D%/small-gemm/gemm.c \
	%D%/small-gemm/measure-afresh \
	%D%/small-gemm/space.yaml \
	%D%/stencil/space.yaml \
	%D%/stencil/stencil.cu
include %D%/serve/local.mk
