dist_man_MANS += \
	%D%/gpudse-command.5 \
	%D%/gpudse-compare.1 \
	%D%/gpudse-cuda.5 \
	%D%/gpudse-devices.1 \
	%D%/gpudse-drop.1 \
	%D%/gpudse-export.1 \
	%D%/gpudse-fit.1 \
	%D%/gpudse-formats.5 \
	%D%/gpudse-import.1 \
	%D%/gpudse-measure.1 \
	%D%/gpudse-opencl.5 \
	%D%/gpudse-predict.1 \
	%D%/gpudse-report.1 \
	%D%/gpudse-sample.1 \
	%D%/gpudse-smm.5 \
	%D%/gpudse-space.1 \
	%D%/gpudse-space.5 \
	%D%/gpudse-status.1 \
	%D%/gpudse-study.5 \
	%D%/gpudse-try.1 \
	%D%/gpudse-tune.1 \
	%D%/gpudse.1 \
	%D%/gpusmm-table.5 \
	%D%/libgpusmm.3
