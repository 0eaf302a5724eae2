"""Each built-in policy's play is pinned. Change a signature only when play is meant to change."""

SIGNATURES = {
    ("forbidden-island", "passive"): "4bb24b6eac28",
    ("forbidden-island", "random"): "19e50ff97bc8",
    ("forbidden-island", "greedy"): "e4cdad4e7de9",
    ("forbidden-island", "defender"): "df47e689fe97",
    ("forbidden-island", "collector"): "db465f3417f9",
    ("forbidden-island", "planner"): "1499f0532ccb",
    ("forbidden-island", "master"): "35d094bae540",
    ("forbidden-island", "rollout"): "fe501525e367",
    ("fireball-island", "random"): "ad85976b96a6",
    ("fireball-island", "collector"): "3867f2f80a01",
    ("fireball-island", "photographer"): "3860e91a5a3e",
    ("fireball-island", "heart-hunter"): "b60b6546bf01",
    ("fireball-island", "raider"): "f041c0b6eab9",
    ("fireball-island", "balanced"): "be970f517891",
}


def test_play_is_unchanged(command):
    rows = command.json("bench", "--seconds", 0)["rows"]
    assert {(row["game"], row["policy"]): row["signature"] for row in rows} == SIGNATURES


def test_a_change_of_play_changes_the_signature(command):
    (row,) = command.json("bench", "--policy", "greedy@0.99", "--seconds", 0)["rows"]
    assert row["signature"] not in SIGNATURES.values()
