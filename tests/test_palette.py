from itertools import combinations

import numpy as np
import pytest

from lab.model.outcome import OUTCOME_LABELS
from lab.model.signals import SIGNALS
from lab.palette import OUTCOME_COLOURS, SIGNAL_COLOURS

# Machado, Oliveira and Fernandes (2009), at full severity, on linear RGB.
VISION = {
    "typical": np.eye(3),
    "protanopia": [[0.152286, 1.052583, -0.204868], [0.114503, 0.786281, 0.099216], [-0.003882, -0.048116, 1.051998]],
    "deuteranopia": [[0.367322, 0.860646, -0.227968], [0.280085, 0.672501, 0.047413], [-0.01182, 0.04294, 0.968881]],
    "tritanopia": [[1.255528, -0.076749, -0.178779], [-0.078411, 0.930809, 0.147602], [0.004733, 0.691367, 0.3039]],
}
RGB_TO_XYZ = np.array([[0.4124, 0.3576, 0.1805], [0.2126, 0.7152, 0.0722], [0.0193, 0.1192, 0.9505]])
BACKGROUNDS = ("#FFFFFF", "#11161D")


def cielab(colour, vision):
    srgb = np.array(list(bytes.fromhex(colour[1:]))) / 255
    linear = np.where(srgb <= 0.04045, srgb / 12.92, ((srgb + 0.055) / 1.055) ** 2.4)
    xyz = RGB_TO_XYZ @ np.clip(np.array(VISION[vision]) @ linear, 0, 1) / RGB_TO_XYZ.sum(axis=1)
    x, y, z = np.where(xyz > 0.008856, np.cbrt(xyz), 7.787 * xyz + 16 / 116)
    return np.array([116 * y - 16, 500 * (x - y), 200 * (y - z)])


def test_every_signal_and_outcome_has_a_colour():
    assert (SIGNAL_COLOURS.keys(), OUTCOME_COLOURS.keys()) == (SIGNALS.keys(), OUTCOME_LABELS.keys())


@pytest.mark.parametrize("vision", VISION)
@pytest.mark.parametrize("colours", [SIGNAL_COLOURS, OUTCOME_COLOURS])
def test_colours_stay_apart_from_each_other_and_from_both_backgrounds(colours, vision):
    for first, second in combinations([*colours.values(), *BACKGROUNDS], 2):
        least = 22 if second in BACKGROUNDS else 14
        assert np.linalg.norm(cielab(first, vision) - cielab(second, vision)) > least, (first, second)
