"""How much of a Forbidden Island game is settled before the first move?

Plays one level, then asks the per-game rows which part of the set-up matters more: the team that
was drawn, or where Fool's Landing lies. Each is judged on one half of the games and measured on
the other, since the best of many noisy figures always looks better than it is.

Usage: python examples/opening_luck.py FOLDER [GAMES]
"""

import sys
from pathlib import Path

import matplotlib.pyplot as plt

import islandsim

folder = Path(sys.argv[1])
games = int(sys.argv[2]) if len(sys.argv) > 2 else 400_000
result = islandsim.simulate(difficulty="normal", players=3, games=games, seed=1, out=folder, per_game=True)
print(result, end="\n\n")

played = result.per_game(["game_number", "team", "landing_place", "outcome"])
played["won"] = played["outcome"] == "won"
choosing, measuring = (played[played["game_number"] % 2 == half] for half in (0, 1))
for feature in ("team", "landing_place"):
    ranked = choosing.groupby(feature, observed=True)["won"].mean().sort_values().index
    quarter = len(ranked) // 4
    worst, best = (
        measuring["won"][measuring[feature].isin(part)] for part in (ranked[:quarter], ranked[-quarter:])
    )
    margin = 1.96 * (best.sem() ** 2 + worst.sem() ** 2) ** 0.5
    gap = best.mean() - worst.mean()
    print(
        f"{feature}: the best quarter wins {100 * gap:.1f} +-{100 * margin:.1f} points "
        f"more than the worst ({len(best) + len(worst):,} games)"
    )

figure, (left, right) = plt.subplots(1, 2, figsize=(12, 6), layout="constrained")
islandsim.charts.teams(result, left)
islandsim.charts.landing_place(result, right)
figure.savefig(folder / "opening-luck.png", dpi=120)
