"""The line of a TOML file that a message is about."""

import pytest

from islandsim.simulator.config.toml_lines import line_about

TEXT = '''# [[scenario.players]] in a comment
layout = """
[roles.scout]
flood_peek = 1 # "
"""
action_cards = [  # one on each line
    {move = 1, action = ["ember", "steal]"]},

    {move = 2},
    {move = 3, when = 2026-01-01 10:00:00},
]
"souvenirs.2.amount" = 1.5
[roles.diver]
flood_peek = 1
[ roles . "Sea Scout" ]
starts_on = 'Gold = Gate'
flood-peek = 99
[special_cards.flare]
size = 1
[special_cards.rope]
size = 2
[[scenario.players]]
at = "a"
[[scenario.players]]
at = "b"
[[scenario.players]]
role = "c"
at = "c"
[[overrides]]
players = 1
[[overrides.scenario.players]]
at = "d"
[[overrides]]
players = 2
[[overrides.scenario.players]]
at = "e"
[[overrides.scenario.players]]
at = "f"
[starting_level]
"very hard" = 12
'''


@pytest.mark.parametrize(
    ("message", "line"),
    [
        ("layout: The layout has 3 tiles.", 2),
        ("action_cards[2].move: It should be less.", 9),
        ("action_cards[3]: Unknown key 'when'. Did you mean 'move'?", 10),
        ("souvenirs[2].amount: It should be a valid integer.", 12),
        ("roles.sea-scout.flood_peek: It should be less.", 17),
        ("roles.sea-scout.starts_on is Gold Gate, which a small island lacks.", 16),
        ("roles.sea-scout has no starts_on. Give it a tile.", 15),
        ("special_cards.rope.size: It should be less.", 21),
        ("special_cards.rope.effect is missing. Add it.", 20),
        ("scenario.players[3].at: Unknown tile 'c'.", 28),
        ("scenario.players[2].hand: Unknown card 'c'.", 24),
        ("scenario.players has the pilot twice.", 22),
        ("overrides[2], with 2 players: scenario.players[2].at: Unknown tile 'f'.", 38),
        ("overrides[2]: The deck is too small. Lower players.", 33),
        ("very hard starts at water level 12, but the meter has 9.", 40),
        ("No pawn can be at that place.", None),
        ("Something else is wrong.", None),
    ],
)
def test_a_message_is_traced_to_its_line(message, line):
    assert line_about(TEXT, message) == line
