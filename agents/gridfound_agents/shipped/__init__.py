"""The trained policies that come with the package, as `docs/trained-players.md` describes."""

from collections.abc import Callable
from pathlib import Path

from ..network.player import TrainedPolicy
from ..weights import read_weights


def _factory(name: str) -> Callable[..., TrainedPolicy]:
    weights = Path(__file__).with_name(f"{name}.safetensors")

    def load(option: str | None = None) -> TrainedPolicy:
        if option is not None:
            raise ValueError(f"{name} takes no option, so leave out ':{option}'")
        return read_weights(weights).as_trained()

    # Results record the hash of this file.
    load.weights = weights  # type: ignore[attr-defined]
    return load


champion = _factory("champion")
steward = _factory("steward")
classic_champion = _factory("classic-champion")
journeyman = _factory("journeyman")
tycoon = _factory("tycoon")
magnate = _factory("magnate")
patron = _factory("patron")
classic_magnate = _factory("classic-magnate")
warden = _factory("warden")
baron = _factory("baron")
pioneer = _factory("pioneer")
governor = _factory("governor")
outrider = _factory("outrider")
regent = _factory("regent")
