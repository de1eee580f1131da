check_PROGRAMS += %D%/template.test %D%/reading.test %D%/wire.test %D%/parts.test %D%/strict.test \
	%D%/faulty
TESTS += %D%/template.test %D%/reading.test %D%/wire.test %D%/parts.test %D%/strict.test \
	%D%/command.bats %D%/faults.bats %D%/revisions.bats %D%/workers.bats %D%/replay.bats \
	%D%/examples.bats %D%/dependencies.bats %D%/serve.bats %D%/arrays.bats
LONG_TESTS += %D%/kills.bats %D%/slurm.bats
EXTRA_DIST += %D%/helpers.bash %D%/command.bats %D%/faults.bats %D%/revisions.bats \
	%D%/workers.bats %D%/replay.bats %D%/examples.bats %D%/dependencies.bats %D%/serve.bats \
	%D%/arrays.bats %D%/kills.bats %D%/slurm.bats
