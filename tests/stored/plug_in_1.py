from islandsim.policies.plugins import forbidden_island as fi


def score(game, move, flooded=40):
    return -flooded * fi.flooded_count(fi.after(game, move))
