"""`bgseg regress`."""

from contextlib import closing
from dataclasses import fields, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from click.core import ParameterSource

from ...spec.errors import InputError
from ...spec.frames import Size
from ..engines import ENGINES, Board, Waveform
from ..hardware import Hardware
from ..links.waveform import drafted
from ..overrides import (
    Overrides,
    of_other_models,
    of_the_tracker,
    overruled,
    refuse_without_tracker,
)
from . import BAD_INPUT, CHECK_FAILED, options
from .output import progress, report, warn

if TYPE_CHECKING:
    from ..regress.case import Case
    from ..regress.report import Report
    from ..regress.runner import Run


@click.command()
@click.argument("sources", metavar="[INPUT]...", nargs=-1, type=options.PATH)
@click.option("--engine", type=click.Choice(ENGINES[1:]), default="rtl", show_default=True)
@click.option(
    "--verilog",
    type=options.PATH,
    metavar="DIR",
    help="Run the Verilog in this folder, which `bgseg export` wrote, under Verilator.",
)
@options.model_option(default="all")
@options.parameter_options
@options.size_option
@options.frames_option
@options.grey_option
@click.option(
    "--first-frame",
    type=click.IntRange(min=1),
    metavar="N",
    help="Simulate a clip from this frame on, from the golden model's state.",
)
@click.option("--seed", type=click.IntRange(0, 2**32 - 1), default=0, help="Of all that is random.")
@click.option("--case", "wanted", metavar="TEXT", help="Only the cases whose name has this in it.")
@click.option("--fail-fast", is_flag=True, help="Stop at the first case that fails.")
@options.output_option(default="out/regress", help="Folder for the evidence of a mismatch.")
@click.option("--junit", type=options.PATH, metavar="FILE.xml", help="Write a report for CI.")
@options.jobs_option
@click.option("--scheduler", metavar="ADDRESS", help="Simulate on this Dask cluster.")
@options.hardware_options
@options.waveform_options
@options.board_options
@options.json_option
def regress(
    sources: tuple[Path, ...],
    engine: str,
    verilog: Path | None,
    model: str | None,
    overrides: Overrides,
    size: Size | None,
    frames: int | None,
    grey: bool,
    first_frame: int | None,
    seed: int,
    wanted: str | None,
    fail_fast: bool,
    output: Path,
    junit: Path | None,
    jobs: int | None,
    scheduler: str | None,
    hardware: Hardware | Board | None,
    waveform: Waveform | None,
    as_json: bool,
) -> None:
    """Compare the hardware with the golden model, on clips or else on the built-in suite.

    Every beat is compared, and after every pass the registers and the whole model in memory.
    A long clip is simulated in pieces, side by side.
    A board with no clip tests its SDRAM, and then runs its test pattern.
    """
    from ..regress.junit import prepare, write_junit
    from ..regress.report import Report, lines_of

    board, hardware = (hardware, None) if isinstance(hardware, Board) else (None, hardware)
    if board:
        _refuse("with a board", "verilog", "first_frame", "jobs", "scheduler")
    if waveform:
        _refuse("with --vcd, which traces one unbroken run", "jobs", "scheduler")
    if scheduler is not None:
        _refuse("with --scheduler, whose cluster has its own workers", "jobs")
    if not sources:
        _refuse("without a clip", "first_frame")
    if board and size and not sources:
        raise InputError("a board's test pattern has the size that it was built with; drop --size")
    grey |= bool(board)  # The serial link carries only luma.
    choices = {"size": size, "seed": seed, "frames": frames, "grey": grey}
    if verilog:
        _refuse("with --verilog, which is as it was exported", *(f.name for f in fields(Hardware)))
        cases = _of_export(verilog, model, sources, overrides, choices)
    else:
        cases = _of_models(model, sources, overrides, choices | {"hardware": hardware})
    if first_frame:
        cases = [_starting_at(first_frame, case) for case in cases]
    if junit:
        prepare(junit)

    findings = Report(output, size, board)
    if board:
        runs, skipped = _on_board(cases, wanted, board, findings, fail_fast)
    else:
        cases, skipped = _select(cases, wanted), {}
        for case in cases:
            case.config.check_fits(case.size)
        if waveform:
            runs = _traced(cases, waveform)
        else:
            runs = _shared_out(cases, jobs, scheduler, findings, fail_fast)
            skipped = _stopped(cases, runs)

    rows, warnings = [findings.row(run) for run in runs], findings.warnings
    for run in runs:
        warnings += [*run.case.warnings, *overruled(run.case.parameters, overrides)]
    failed = [row for row in rows if not row["passed"]]
    result = {
        "passed": not failed,
        "engine": engine,
        **({"verilog": str(verilog)} if verilog else {}),
        "cases": rows,
        "skipped": [{"name": name, "reason": reason} for name, reason in skipped.items()],
        "warnings": list(dict.fromkeys(warnings)),
    }
    try:
        if junit:
            write_junit(junit, rows, [run.seconds for run in runs], skipped)
    except OSError as error:  # The verdict is still printed.
        result["error"] = f"cannot write {junit} ({error.strerror}); check the free space"
    for warning in result["warnings"]:
        warn(warning)
    report(as_json, result, lines_of(rows, skipped))
    if "error" in result:
        click.echo(f"bgseg: {result['error']}", err=True)
        click.get_current_context().exit(BAD_INPUT)
    if failed:
        click.echo("bgseg: {name} failed: {failure}".format_map(failed[0]), err=True)
        click.get_current_context().exit(CHECK_FAILED)


def _refuse(when: str, *names: str) -> None:
    context = click.get_current_context()
    for name in names:
        if context.get_parameter_source(name) is ParameterSource.COMMANDLINE:
            raise InputError(f"--{name.replace('_', '-')} would be ignored {when}; drop it")


def _of_models(
    model: str | None, sources: tuple[Path, ...], overrides: Overrides, choices: dict[str, Any]
) -> list["Case"]:
    from ..regress.suite import cases_of

    chosen, cases = options.parameters_for(model, overrides), []
    refuse_without_tracker(chosen, overrides, blobs=True)
    for parameters in chosen:
        own = {name: value for name, value in overrides.items() if name in parameters}
        cases += cases_of(parameters.model, sources, own, **choices)
    return cases


def _of_export(
    folder: Path,
    model: str | None,
    sources: tuple[Path, ...],
    overrides: Overrides,
    choices: dict[str, Any],
) -> list["Case"]:
    from ..links.exported import Exported
    from ..regress.suite import cases_of_export

    exported = Exported.read(folder)
    built = exported.export.core.parameters
    if model not in (None, built.model):
        raise InputError(f"{folder} has the {built.model} model; drop --model")
    unused = {*of_other_models([built.model]), *of_the_tracker([built.model], blobs=True)}
    options.pass_over(overrides, unused)
    refuse_without_tracker([built], overrides, blobs=True)
    return list(cases_of_export(exported, sources, overrides, **choices))


def _starting_at(first: int, case: "Case") -> "Case":
    if (last := case.length or case.frames) and last < first:
        raise InputError(f"{case.name} stops at frame {last}; choose an earlier --first-frame")
    return replace(case, first_frame=first, length=case.length and case.length - first + 1)


def _shared_out(
    cases: list["Case"],
    jobs: int | None,
    scheduler: str | None,
    findings: "Report",
    fail_fast: bool,
) -> list["Run"]:
    from ..regress.cluster import cluster
    from ..regress.runner import run_cases
    from ..support.workers import local

    clips, lengths = bool(cases[0].source), [case.length or 0 for case in cases]
    total = len(cases) if not clips else sum(lengths) if all(lengths) else None
    with (
        local(jobs) if scheduler is None else cluster(scheduler) as workers,
        progress("frames" if clips else "cases", total, compiles=True) as advance,
    ):
        return run_cases(
            cases,
            workers,
            lambda outcome: advance(outcome.frames if clips else 1),
            findings.row,
            fail_fast=fail_fast,
        )


def _stopped(cases: list["Case"], runs: list["Run"]) -> dict[str, str]:
    return {case.name: "--fail-fast stopped the run" for case in cases[len(runs) :]}


def _traced(cases: list["Case"], waveform: Waveform) -> list["Run"]:
    from ..regress.runner import Run, timed
    from ..regress.simulated import check

    case = cases[0]
    if len(cases) > 1:
        raise InputError(
            f"--vcd takes one case, and there are {len(cases)}; add --case {case.name}"
        )
    run = Run.of(case)
    with drafted(waveform) as draft, progress(case.name, case.length, compiles=True) as advance:
        run.add(case, *timed(check, case, draft, advance))
    if not run.outcome.mismatch:
        waveform.check_reached(run.outcome.cycles or 0)
    return [run]


def _on_board(
    cases: list["Case"], wanted: str | None, board: Board, findings: "Report", fail_fast: bool
) -> tuple[list["Run"], dict[str, str]]:
    """With the reason for each case that was skipped."""
    from ..links.serial import SerialLink
    from ..regress.board import check_on_board, plan
    from ..regress.runner import Run, timed
    from .board import foretell

    with closing(SerialLink(board)) as link:
        cases, skipped = plan(link, cases)
        cases, runs = _select(cases, wanted), []
        for case in cases:
            if case.source:
                foretell(link, case.name, case.size, case.length, models=1)
        for case in cases:
            runs.append(Run(case, link.describe()))
            with progress(case.name, case.length) as advance:
                runs[-1].add(case, *timed(check_on_board, link, case, advance))
            if not findings.row(runs[-1])["passed"] and fail_fast:
                break
    skipped = {name: reason for name, reason in skipped.items() if (wanted or "") in name}
    return runs, skipped | _stopped(cases, runs)


def _select(cases: list["Case"], wanted: str | None) -> list["Case"]:
    chosen = [case for case in cases if (wanted or "") in case.name]
    if not chosen:
        raise InputError(f"no case is named like {wanted!r}; one is named {cases[0].name}")
    return chosen
