"""The compiled rules against `forbidden_reference`, event by event, under random play and random rules."""

import json
import random
from collections import Counter
from typing import NamedTuple

import forbidden_reference as reference
import pytest
from forbidden_reference import LANDING, SHRINES, Event
from forbidden_samples import SIZES, TRAITS, random_file

from islandsim.games.forbidden_island.spec import SPEC
from islandsim.games.grid import Grid
from islandsim.simulator.config.settings import load_rule_set
from islandsim.simulator.errors import InputError
from islandsim.simulator.forbidden_island import pieces as p
from islandsim.simulator.forbidden_island.layouts import LAYOUTS
from islandsim.simulator.forbidden_island.movegen import MAX_ENTRIES, MAX_WAYS
from islandsim.simulator.forbidden_island.notation import FORMS
from islandsim.simulator.forbidden_island.position import Position
from islandsim.simulator.forbidden_island.roles import Role
from islandsim.simulator.forbidden_island.settings import Settings
from islandsim.simulator.forbidden_island.stepping import GameStepper, record_game, step

pytestmark = pytest.mark.slow
GAMES = 42
SAVE_EVERY = 5  # moments; to save and open a position takes longer than all the other checks
WRONG_EVENTS = 4  # tried at each moment
TEXTS_READ_BACK = 2  # of the listed moves, at each moment
CONSTANT_KEYS = {"format_version", "game", "layout"}


class Played(NamedTuple):
    """A game on which the two agreed."""

    file: dict
    opening: dict
    moments: list  # each event, with the moves before it and the position after it
    refusals: int

    def reference_game(self, rules):
        return reference.Game(rules, LAYOUTS.get(self.file["layout"], self.file["layout"]), self.opening)


def random_cell(rng, players, policy):
    """A rules file whose deck is large enough to deal, and a cell that plays by it."""
    while True:
        file = random_file(rng, players)
        settings = load_rule_set(Settings, file).settings
        try:
            return file, SPEC.cells(settings, Grid(rng.choice(["novice", "normal"]), players, policy=policy))[
                0
            ]
        except InputError as error:
            assert "too small to deal" in str(error)


def check_opening(rules, opening):
    """What was dealt is what the settings and the scenario say."""
    scenario, tiles = rules.scenario, opening["tiles"]
    assert all(fixed in ("?", tile) for fixed, tile in zip(scenario.get("tiles", tiles), tiles, strict=True))
    sunk, flooded = scenario.get("sunk", []), scenario.get("flooded", [])
    assert opening["sunk"] == sorted(sunk)
    assert set(flooded) <= set(opening["flooded"])
    assert len(opening["flooded"]) == min(max(rules.initial_floods, len(flooded)), len(tiles) - len(sunk))
    for player, seat in zip(opening["players"], scenario.get("players", []) + [{}] * 6, strict=False):
        assert seat.get("role", "?") in ("?", player["role"])
        start = rules.traits[player["role"]]["starts_on"]
        assert player["at"] == seat.get("at", LANDING if start in sunk else start)
        hand = seat.get("hand", ["?"] * rules.starting_hand)
        assert len(player["hand"]) == len(hand)
        assert Counter(hand) - Counter(player["hand"]) == Counter(card for card in hand if card == "?")


def events_of(choices):
    return [
        Event(words, tiles)
        for words, choice in choices.items()
        for tiles in (reference.subsets(choice.tiles, choice.most) if choice.most else [()])
    ]


def check_moves(rng, game, moves, kernels):
    """The kernels list the reference's moves, as far as the docs say that they are listed."""
    listed = {
        words: choice._replace(most=1) if choice.ways > MAX_WAYS else choice
        for words, choice in moves.items()
    }
    is_complete = listed == moves
    if ("fly",) in moves and ("move",) in moves and game.active.traits["flight_cost"]:
        listed["fly",] = reference.Choice(moves["fly",].tiles - moves["move",].tiles)
    expected = sorted(map(str, events_of(listed)))
    try:
        assert kernels.legal_moves() == expected
        assert is_complete
    except InputError:
        found = sorted(map(kernels.notation.text, kernels.legal_events()))
        assert (found == expected and not is_complete) or len(found) >= MAX_ENTRIES
        assert set(found) <= set(expected)
    for text in rng.sample(expected, min(len(expected), TEXTS_READ_BACK)):
        assert kernels.notation.text(kernels.notation.event(text)) == text


def check_position(game, kernels):
    assert kernels.position().model_dump(exclude=CONSTANT_KEYS) == game.position()
    assert (
        +Counter(dict(zip(kernels.notation.cards, kernels.state.deck.tolist(), strict=False))) == +game.deck
    )


def saved_and_opened(settings, kernels):
    """The same game, by way of its position's JSON."""
    position = Position.read(json.loads(kernels.position().model_dump_json()))
    return GameStepper.from_position(settings, position)


def near_miss(rng, game, seen):
    """An event that was possible at some time in this game, perhaps with other roles, cards or tiles."""
    (verb, *words), choice = rng.choice(rng.choice(list(seen.values())))
    if words and verb != "capture" and rng.random() < 0.4:
        index = rng.randrange(len(words))
        names = words[index].split("+")
        if names[0] in game.rules.traits:
            others = [player.role for player in game.players if player.role not in names]
        else:
            others = [] if verb == "play" else list(game.rules.deck)
        is_list = verb in ("carry", "give", "take", "lift", "play") and index == len(words) - 1
        kept = names[:4] if is_list and rng.random() < 0.5 else names[1:]
        words[index] = "+".join(sorted([*kept, rng.choice(others)])) if others else words[index]
    tiles = sorted(rng.choice([choice.tiles, choice.tiles, game.square]))
    count = min(rng.choice([1, 1, choice.most + 1]), len(tiles)) if choice.most else 0
    return Event((verb, *words), tuple(rng.sample(tiles, count)))


def check_refusals(rng, game, possible, seen, kernels):
    """Try some events that the reference forbids, and return how many."""
    events = [near_miss(rng, game, seen) for _ in range(WRONG_EVENTS)]
    wrong = [one for one in events if one.words not in possible or not possible[one.words].allows(one.tiles)]
    before = kernels.state.tobytes()
    for event in wrong:
        assert not step(kernels.rules, kernels.state, kernels.notation.event(str(event))), str(event)
    if wrong and rng.random() < 0.1:  # the message takes longer to find
        with pytest.raises(InputError):
            kernels.play(str(wrong[0]))
    assert kernels.state.tobytes() == before
    return len(wrong)


def homing_event(game, possible):
    """An escape or a capture, or else a move that takes pawns to where one can be made; or None."""
    if ends := [words for words in possible if words[0] in ("escape", "capture")]:
        return Event(max(ends))
    goals = {LANDING}
    if len(game.captured) < game.rules.treasures_to_win:
        goals = {tile for name in SHRINES if game.payment(game.active, name) for tile in SHRINES[name]}
    for words in sorted(possible, key=lambda words: (words[0] == "lift", -len(str(words)), words)):
        if words[0] in ("move", "carry", "fly", "navigate", "lift") and (
            tiles := possible[words].tiles & goals
        ):
            return Event(words, (min(tiles),))
    return None


def random_event(rng, possible, keeps_helicopters):
    """Each verb is as likely, so that the rare ones are played. Any number of tiles is as likely too."""
    verbs = sorted({words[0] for words in possible})
    if keeps_helicopters and verbs != ["lift"]:
        verbs = [verb for verb in verbs if verb != "lift"]
    verb = rng.choice(verbs)
    words = rng.choice(sorted(words for words in possible if words[0] == verb))
    tiles, most = sorted(possible[words].tiles), possible[words].most
    return Event(words, tuple(rng.sample(tiles, rng.randint(1, min(most, len(tiles))) if most else 0)))


def play_side_by_side(seed, save_every=SAVE_EVERY):
    """Play one game on both, and compare them at every moment."""
    rng = random.Random(seed)
    file, cell = random_cell(rng, seed % p.MAX_PLAYERS + 1, "passive")
    start = record_game(cell, seed, 0).start
    rules, played = reference.Rules(file), Played(file, start.model_dump(), [], 0)
    check_opening(rules, played.opening)
    game, kernels = played.reference_game(rules), GameStepper.from_position(cell.settings, start)
    is_homing, seen, refusals = rng.random() < 0.6, {}, 0  # random play alone seldom wins
    while True:
        moves = game.moves()
        possible = moves | game.draws()
        for words, choice in sorted(possible.items()):
            seen.setdefault(words[0], []).append((words, choice))
        check_position(game, kernels)
        check_moves(rng, game, moves, kernels)
        if game.outcome or len(played.moments) % save_every == 0:
            assert fields_in_use(saved_and_opened(cell.settings, kernels).state) == fields_in_use(
                kernels.state
            )
        refusals += check_refusals(rng, game, possible, seen, kernels)
        if game.outcome:
            return played._replace(refusals=refusals)
        event = (is_homing and homing_event(game, possible)) or random_event(rng, possible, is_homing)
        assert kernels.notation.text(kernels.notation.event(str(event))) == str(event)
        kernels.play(str(event))
        game.play(event)
        played.moments.append((event, moves, game.position()))


def fields_in_use(state):
    """Every field of a State, without the entries above the top of the flood deck."""
    fields = {name: state[name].tolist() for name in state.dtype.names}
    return fields | {"flood_deck": fields["flood_deck"][: state.flood_groups]}


def differs(played, rules):
    """Whether the reference would have played this game differently under other rules."""
    game = played.reference_game(rules)
    for event, moves, position in played.moments:
        if game.moves() != moves or event.words not in moves | game.draws():
            return True
        game.play(event)
        if game.position() != position:
            return True
    return False


@pytest.fixture(scope="module")
def games():
    return [play_side_by_side(seed) for seed in range(GAMES)]


def test_the_games_agree_and_reach_every_event_and_outcome(games):
    events = [event for played in games for event, *_ in played.moments]
    assert {event.words[0] for event in events} == {form.split()[0] for form in FORMS.values()}
    assert {played.moments[-1][2]["outcome"] for played in games} == set(p.OUTCOMES)
    assert {len(played.opening["players"]) for played in games} == {1, 2, 3, 4, 5, 6}
    assert sum(played.refusals for played in games) > len(events)
    assert not differs(games[0], reference.Rules(games[0].file))


def test_every_trait_and_effect_is_drawn():
    assert TRAITS.keys() == Role.model_fields.keys() - {"like", "starts_on", "in_game"}
    assert SIZES.keys() == set(p.EFFECTS)


@pytest.mark.parametrize("trait", TRAITS)
def test_the_games_would_not_agree_without_a_trait(games, trait):
    def shows(played):
        rules = reference.Rules(played.file)
        team = [rules.traits[player["role"]] for player in played.opening["players"]]
        with_it = [traits for traits in team if traits[trait] != rules.plain[trait]]
        for traits in with_it:
            traits[trait] = rules.plain[trait]
        return with_it and differs(played, rules)

    assert any(map(shows, games))


@pytest.mark.parametrize("effect", SIZES)
def test_the_games_use_every_effect_and_its_size(games, effect):
    def is_used(played):
        cards = reference.Rules(played.file).cards
        names = {name for name, card in cards.items() if card.effect == effect} - {"helicopter", "sandbags"}
        verb = {"wild": "give", "blank": "discard"}.get(effect, "play")
        with_verb = [event.words for event, *_ in played.moments if event.words[0] == verb]
        return any(names.intersection(words[2].split("+")) for words in with_verb)

    def size_shows(played):
        rules = reference.Rules(played.file)
        smaller = {name: card._replace(size=1) for name, card in rules.cards.items() if card.effect == effect}
        rules.cards |= smaller
        return smaller and differs(played, rules)

    assert any(map(is_used, games))
    assert SIZES[effect] == [1] or any(map(size_shows, games))


@pytest.mark.parametrize("setting", ["rewards", "treasures_to_win"])
def test_the_games_would_not_agree_without_a_setting(games, setting):
    def shows(played):
        rules = reference.Rules(played.file)
        setattr(rules, setting, reference.DEFAULT[setting])
        return differs(played, rules)

    assert any(map(shows, games))


def check_simulated_game(seed, policy):
    """The engine's own loop, which deals and draws for itself, plays a game that the reference allows."""
    file, cell = random_cell(random.Random(seed), seed % p.MAX_PLAYERS + 1, policy)
    record, row = record_game(cell, seed, 1), cell.play(seed, 0, 2)[1]  # after another game in its workspace
    rules, played = reference.Rules(file), Played(file, record.start.model_dump(), [], 0)
    check_opening(rules, played.opening)
    game = played.reference_game(rules)
    for text in record.events:
        possible = game.moves() | game.draws()
        words = next(words for words in possible if f"{text} ".startswith(" ".join([*words, ""])))
        event = Event(words, tuple(filter(None, text.removeprefix(" ".join(words)).strip().split(" + "))))
        assert possible[words].allows(event.tiles), text
        game.play(event)
    assert (game.outcome, game.turn_number) == (p.OUTCOMES[row["outcome"]], row["turns"])
    assert (len(game.sunk), len(game.captured)) == (row["sunk"], row["treasures"])
    return len(record.events)


@pytest.mark.parametrize("policy", ["passive", "random"])
def test_simulated_games_follow_the_reference(policy):
    for seed in range(12):
        check_simulated_game(seed, policy)
