"""Where games are played: on threads, a Dask cluster or a GPU. All give the same counts."""
