"""Parameters that a user gave, and that would not do what they say."""

from collections.abc import Collection, Iterable, Mapping

from ..spec.errors import InputError
from ..spec.models import FORMATS
from ..spec.parameters import Parameters, parameters_of
from ..spec.parameters.objects import PLACES
from ..spec.parameters.schema import AUTO

_TIMES = ("unattended_seconds", "fps")


class Overrides(dict[str, object]):
    """Unchecked values by name. One file serves every command, so a command passes over those
    `in_file` that it has no use for, where it would refuse them on the command line."""

    in_file: frozenset[str] = frozenset()


def overruled(parameters: Parameters, given: Collection[str]) -> list[str]:
    """A warning for each of those `given` that the core does not get as it is."""
    return [
        f"{name} was raised from {parameters[name]} to {value}, twice the time of the alarm; "
        "lower unattended_seconds for a shorter hold"
        for name, value in parameters.effective().items()
        if name in given and parameters[name] != value
    ]


def adopted(
    model: str, given: Mapping[str, object], built: Mapping[str, int], what: str = "the board"
) -> dict[str, object]:
    """Those `given`, with the parameters that some hardware was `built` with."""
    declared = parameters_of(model)
    fixed = {name: value for name, value in built.items() if name in declared}
    for name, value in fixed.items():
        if (asked := declared[name].parse(given.get(name, value))) not in (value, AUTO):
            raise InputError(f"{what} was built with {name}={value}, not {asked}; drop {name}")
    return {**given, **fixed}


def of_other_models(models: Iterable[str]) -> set[str]:
    ours = {name for model in models for name in parameters_of(model)}
    return {name for model in FORMATS for name in parameters_of(model)} - ours


def of_the_tracker(models: Iterable[str], *, blobs: bool) -> tuple[str, ...]:
    """What a command that raises no alarms has no use for. Their time still sets a model's hold."""
    has_hold = any("hold_frames" in parameters_of(model) for model in models)
    return (
        *PLACES,
        "needs_carrier",
        *(() if has_hold else _TIMES),
        *(() if blobs else ("min_area",)),
    )


def refuse_without_tracker(
    chosen: Iterable[Parameters], given: Collection[str], *, blobs: bool
) -> None:
    for name in of_the_tracker([parameters.model for parameters in chosen], blobs=blobs):
        if name in given:
            raise InputError(f"{name} would be ignored, as this command tracks nothing; drop it")
