EXTRA_DIST += \
	%D%/convolution.cl %D%/convolution.yaml \
	%D%/nbody.cl %D%/nbody.yaml \
	%D%/peer.py \
	%D%/race.py \
	%D%/spaces.py
