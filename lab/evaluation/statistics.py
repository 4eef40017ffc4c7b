"""How far a figure can be trusted."""

import math

Z_95 = 1.959963984540054


def wilson_interval(rate: float, count: float) -> tuple[float, float]:
    """The 95% Wilson score interval: (p + z²/2n ± z·√(p(1−p)/n + z²/4n²)) / (1 + z²/n)."""
    spread = Z_95**2 / count
    centre = (rate + spread / 2) / (1 + spread)
    half = math.sqrt(spread * rate * (1 - rate) + spread**2 / 4) / (1 + spread)
    return 0.0 if rate == 0 else centre - half, 1.0 if rate == 1 else centre + half
