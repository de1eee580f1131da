EXTRA_DIST += \
	%D%/convolution.cl %D%/convolution.yaml \
	%D%/kernels.py \
	%D%/nbody.cl %D%/nbody.yaml \
	%D%/peer.py \
	%D%/race.py
