"""One colour for each signal and each outcome, on every page and in both themes.

A test keeps them apart under the three kinds of colour blindness, and visible on both backgrounds.
"""

from lab.model.outcome import Miss, Status

NEUTRAL = "#8A94A0"
BLUE, ORANGE, GREEN, RED = "#2270B5", "#E69F00", "#009E73", "#C9480A"

SIGNAL_COLOURS = {
    "seed": BLUE,
    "action_match": ORANGE,
    "resource_match": GREEN,
    "module_match": "#A23B72",
    "shape_match": "#63BDF0",
    "contract_match": RED,
}

OUTCOME_COLOURS: dict[str, str] = {
    Status.PASSED: "#6CC5B0",
    Miss.NOT_RETRIEVED: "#C2362B",
    Miss.MODULE_LEAK: "#8A3F8F",
    Miss.WRONG_RESOURCE: "#2E8B6A",
    Miss.WRONG_SHAPE: "#79B0FF",
    Miss.LOW_RANK: "#E5AE1E",
    Miss.SELECTOR_MISMATCH: "#4A5CE0",
    Miss.PRODUCER_MISSING: "#E8845A",
    Miss.AUTH_OR_EXECUTE: "#7A5230",
    Status.ERROR: "#59616B",
    Status.SKIPPED: NEUTRAL,
}


def signal_colour(signal: str) -> str:
    return SIGNAL_COLOURS.get(signal, NEUTRAL)


def translucent(colour: str, opacity: float) -> str:
    red, green, blue = bytes.fromhex(colour[1:])
    return f"rgba({red},{green},{blue},{opacity})"
