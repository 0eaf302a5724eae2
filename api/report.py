"""`report`: write the page, charts and tables of some runs or of a study."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from islandsim.api.result import Result, load
from islandsim.reports.output_files import write_report_files
from islandsim.reports.page import PAGE_NAME, GameReport, render_runs, render_study
from islandsim.reports.tallies import RunData
from islandsim.simulator.config.files import user_path
from islandsim.simulator.errors import InputError
from islandsim.simulator.runner.interrupts import deferred_interrupt
from islandsim.simulator.runner.progress import Watcher
from islandsim.studies.study import Study, is_study, load_study

Source = Result | str | Path  # a result, or the folder of a saved run


def as_list(runs: Source | Sequence[Source]) -> Sequence[Source]:
    """One run or several, as a list."""
    return [runs] if isinstance(runs, Result | str | Path) else runs


def named_runs(sources: Sequence[Source]) -> list[tuple[Result, RunData]]:
    """Load the runs, and name each by its folder or else its rules. Runs that share a name are numbered."""
    results = [source if isinstance(source, Result) else load(source) for source in sources]
    if not results:
        raise InputError("There is nothing to report. Name at least one run.")
    names = [
        result.folder.resolve().name if result.folder else result.rule_set.description for result in results
    ]
    uses = Counter(names)
    return [
        (result, result.as_run(name if uses[name] == 1 else f"{name} ({number})"))
        for number, (result, name) in enumerate(zip(results, names, strict=True), 1)
    ]


def _report_study(source: Study | str | Path, out: str | Path | None, *, overwrite: bool) -> Path:
    """Write the report of one study, and return the path of its page."""
    study = source if isinstance(source, Study) else load_study(source)
    folder = study.folder if out is None else user_path(out)
    if folder is None:
        raise InputError("This study was not saved, so say where its report goes, with out=FOLDER.")
    try:
        with deferred_interrupt() as stop:
            files = render_study(study)
    except (LookupError, TypeError, ValueError, AttributeError) as error:
        if study is source:  # a study in memory cannot be a damaged file, so this is a bug
            raise
        raise InputError(f"The study in {source} is damaged, at {error}. Run it again.") from None
    if stop.is_set():
        raise KeyboardInterrupt
    write_report_files(folder, files, overwrite=overwrite)
    return folder / PAGE_NAME


def _rendered(parts: Sequence[GameReport], watcher: Watcher) -> dict[str, bytes]:
    """Render the report's files. Ctrl-C is put off until a chart ends, since matplotlib can garble it."""
    with deferred_interrupt() as stop:

        def progress(done: int, expected: int) -> None:
            if stop.is_set():
                raise KeyboardInterrupt
            watcher.progress(done, expected)

        return render_runs(parts, progress)


def report(
    *runs: Source | Study | Sequence[Source | Study],
    out: str | Path | None = None,
    overwrite: bool = False,
    watcher: Watcher | None = None,
) -> Path:
    """Write a page of findings and charts, for runs side by side or for one study.

    Beside report.html go charts/, with each chart as PNG and SVG, and tables/, with each table as CSV.

    Parameters
    ----------
    *runs : Result, Study or path
        Results or the folders of saved runs; or else one study, or its folder.
    out : path, optional
        The folder to write in. Default: the first run's own. An earlier report there is replaced.
    overwrite : bool, default False
        Whether other files that are in the way may be replaced too.
    watcher : Watcher, optional
        Receives notices and progress. Without one, the call is silent.

    Returns
    -------
    Path
        The path of report.html.

    Examples
    --------
    >>> import islandsim
    >>> study = islandsim.compare(variants={"hand_limit": 6}, difficulty="normal", players=2, games=100)
    >>> islandsim.report(study, out="report").name
    'report.html'
    """
    sources: list[Any] = []
    for argument in runs:
        sources += [argument] if isinstance(argument, Study | Source) else argument
    if any(isinstance(one, Study) or (not isinstance(one, Result) and is_study(one)) for one in sources):
        if len(sources) > 1:
            raise InputError("A study has a report to itself. Name it alone.")
        return _report_study(sources[0], out, overwrite=overwrite)
    named = named_runs(sources)
    folder = named[0][0].folder if out is None else user_path(out)  # by default, the first result's
    if folder is None:
        raise InputError("This run was not saved, so say where its report goes, with out=FOLDER.")
    games = {result.game.name: result.game for result, _ in named}
    parts = [
        GameReport(name, game.title, game.report_spec, [run for result, run in named if result.game is game])
        for name, game in games.items()
    ]
    write_report_files(folder, _rendered(parts, watcher or Watcher()), overwrite=overwrite)
    return folder / PAGE_NAME
