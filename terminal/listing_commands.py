"""The commands `policies` and `rules`, each of which lists unless it is given a subcommand."""

from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

import islandsim
from islandsim.simulator.names import command_line
from islandsim.terminal import options as o


class _ListingGroup(TyperGroup):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        is_named = args and args[0] in (*self.commands, "--help")
        return super().parse_args(ctx, args if is_named else ["list", *args])


def _group(name: str, summary: str) -> typer.Typer:
    return typer.Typer(
        name=name, cls=_ListingGroup, rich_markup_mode=None, help=f"{summary}\n\nExample: islandsim {name}"
    )


policies = _group("policies", "List the built-in policies, or start your own.")
rules = _group("rules", "List the settings, or write or check a rules file.")


@policies.command("list")
def list_policies(game: o.Game = o.GAME, style: o.Format = o.TableFormat.TABLE) -> None:
    """List the built-in policies.

    Example: islandsim policies fireball-island
    """
    from islandsim.terminal.listing import show_policies

    show_policies(game, style)


@policies.command("new")
def new_policy(
    game: o.Game = o.GAME,
    out: Annotated[Path, typer.Option(metavar="FILE", help="The Python file to write.")] = Path(
        "my_policy.py"
    ),
    overwrite: o.Overwrite = False,
) -> None:
    """Write a working policy of your own, to edit.

    Example: islandsim policies new --out mine.py
    """
    name = islandsim.new_policy(game, out=out, overwrite=overwrite)
    print(f"Wrote {out}. Play it with: {command_line(['simulate', game, '--policy', name])}")


@policies.command()
def helpers(game: o.Game = o.GAME, style: o.Format = o.TableFormat.TABLE) -> None:
    """List what a policy of your own can ask about the game.

    Example: islandsim policies helpers
    """
    from islandsim.terminal.listing import show_helpers

    show_helpers(game, style)


@rules.command("list")
def list_settings(game: o.Game = o.GAME, style: o.Format = o.TableFormat.TABLE) -> None:
    """List the settings, presets and layouts.

    Example: islandsim rules fireball-island
    """
    from islandsim.terminal.listing import show_settings

    show_settings(game, style)


@rules.command()
def show(
    game: o.Game = o.GAME,
    rules: o.Rules = None,
    assignments: o.Set = None,
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="Write it here instead.")] = None,
    overwrite: o.Overwrite = False,
) -> None:
    """Print a complete, commented rules file to edit.

    Example: islandsim rules show --rules published --out mine.toml
    """
    text = islandsim.show_rules(game, out=out, overwrite=overwrite, **o.rules_arguments(rules, assignments))
    print(f"Wrote {out}. Edit it, and use it with --rules." if out else text.rstrip())


@rules.command()
def check(
    file: Annotated[Path, typer.Argument(help="A TOML rules file.")],
    game: Annotated[str | None, typer.Argument(metavar="[GAME]", help="If the file names none.")] = None,
) -> None:
    """Check a rules file, and warn of a game that cannot be won.

    Example: islandsim rules check examples/house-rules.toml
    """
    summary, *warnings = islandsim.check_rules(file, game)
    print(
        summary, *(f"Warning: {warning}" for warning in warnings), *["No faults."] * (not warnings), sep="\n"
    )
