"""A Fireball Island policy. `islandsim policies helpers fireball-island` lists what it can ask."""

from islandsim.policies.plugins import fireball_island as fb


def score(game, move, points=100, snapshot=200, homeward=20, caution=100, aim=100, speed=10):
    """The answer with the highest score is given. The defaults above are weights, which `train` tunes."""
    if fb.declines(move):
        return -1000
    value = points * fb.points_passed(game, move) + snapshot * fb.snapshots_passed(game, move)
    value += aim * fb.rivals_hit(game, move) + speed * fb.card_steps(game, move)
    if fb.question(game) in (fb.ROUTE, fb.STAND):
        value += snapshot * fb.boards(game, move) - homeward * fb.steps_to_finish(game, move)
        value -= caution * fb.danger(game, fb.end_space(game, move))
    return value
