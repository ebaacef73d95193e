"""The methods that are scored: ours, and its peers."""

from collections.abc import Callable
from typing import Any

from ...spec.errors import InputError
from ...spec.frames import Image, PixelClass
from ...spec.models import FORMATS
from ...spec.parameters import Parameters
from ..segmenter import Segmenter
from .horprasert import Horprasert
from .scores import Mask

Method = Callable[[Image], dict[str, Mask]]
"""From a frame in grey or RGB, to the foreground under each name that it scores."""


def ours(parameters: Parameters) -> Method:
    segmenter = Segmenter(parameters.model, channels="rgb", **parameters.effective())
    return lambda frame: {
        parameters.model: segmenter.process(frame).classes == PixelClass.FOREGROUND.value
    }


def peers_of(model: str, colour: bool) -> list[Method]:
    """Our other models at their defaults, the paper's two rivals, and OpenCV's subtractors."""
    cv2 = _opencv()
    cv2.setRNGSeed(0)  # KNN draws random numbers.

    # The paper's rate for means and variances cannot be set: MOG2 derives it from each weight.
    mixture = cv2.createBackgroundSubtractorMOG2(detectShadows=False)
    mixture.setNMixtures(3)
    horprasert = Horprasert()

    def subtractor(name: str, create: Callable[..., Any]) -> Method:
        usual, shadowless = create(), create(detectShadows=False)

        def masks(frame: Image) -> dict[str, Mask]:
            classes = usual.apply(frame)
            return {
                name: classes == 255,
                f"{name} + median": cv2.medianBlur(shadowless.apply(frame), 5) == 255,
                f"{name} + shadows + median": cv2.medianBlur(classes, 5) == 255,
            }

        return masks

    return [
        *(ours(Parameters(other)) for other in FORMATS if other != model),
        lambda frame: {"MoG": mixture.apply(frame, learningRate=0.005) == 255},
        lambda rgb: {"Horprasert": horprasert.apply(rgb)} if colour else {},
        subtractor("MOG2", cv2.createBackgroundSubtractorMOG2),
        subtractor("KNN", cv2.createBackgroundSubtractorKNN),
    ]


def _opencv() -> Any:
    try:
        import cv2
    except ImportError as error:
        raise InputError("--peers needs OpenCV; pip install opencv-python-headless") from error
    return cv2
