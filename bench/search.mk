EXTRA_DIST += bench/pareto bench/peers.py bench/search-select
EXTRA_PROGRAMS += bench/search-trial
bench_search_trial_SOURCES = bench/search-trial.c
bench_search_trial_LDADD = $(CORE_LIBS)
