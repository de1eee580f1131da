nobase_dist_pkgdata_DATA += %D%/bench.py %D%/space.yaml
