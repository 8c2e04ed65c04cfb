"""Orders for a shift: a list of jobs, each driven to and done in turn."""

import math
from typing import Any, NamedTuple

from ..core.board import COLUMNS, HUB, LABELS
from ..core.turn import PASS
from ..core.yields import OUTFIT_FEE, Good
from ..district.commands import MIN_LISTING_RESERVE
from ..district.words import MAX_PRICE, TICKS_PER_SECOND
from ..game.moves import Answer
from .orders import SECONDS, Given, Orders
from .replies import BadReplyError
from .scene import Scene
from .schemas import Schema, list_of, number, one_of, record

MAX_JOBS = 20
NO_TIME = "there is not enough time left"
AT_HUB = LABELS[HUB]
# Widths a second, between the rover's pace on open and on rough ground.
_CHASE = 0.7
_NAMED_JOBS = 6


class Step(NamedTuple):
    place: str | None  # where the rover must stand, if that matters
    command: str | None
    arguments: dict[str, Any] = {}  # noqa: RUF012


_RETURN = Step(AT_HUB, "return")


class Shift(Orders):
    question, ahead = "shift", 1
    default = "any jobs left in your plan are done, and your shift ends"

    def __init__(self) -> None:
        super().__init__()
        self._jobs: list[Given] = []  # not yet begun
        self._job: Given | None = None
        self._steps: list[Step] = []

    def schema(self, scene: Scene) -> Schema:
        parcel, service = one_of(LABELS), one_of(Good.labels())
        jobs: dict[tuple[str, ...], dict[str, Schema]] = {
            ("build", "refit"): {"parcel": parcel, "service": service},
            ("move",): {"parcel": parcel, "to": parcel},
            ("scrap", "survey", "drive"): {"parcel": parcel},
            ("list",): {"parcel": parcel, "reserve": number(MIN_LISTING_RESERVE, MAX_PRICE)},
            ("packet",): {"until": SECONDS},
            ("ask", "pitch", "punt"): {},
        }
        variants = [record({"job": one_of(names), **keys}) for names, keys in jobs.items()]
        return record({"jobs": list_of({"anyOf": variants}, MAX_JOBS)})

    def instructions(self, scene: Scene) -> list[str]:
        view, rover = scene.view, scene.view["rover"]
        fees = zip(Good.labels(), OUTFIT_FEE.tolist(), strict=True)
        costs = ", ".join(f"{good} {view['chassis'] + fee}" for good, fee in fees)
        packet = "was caught" if view["packet"]["caught"] else "is still loose"
        needed = sum(scene.me["sites"].values()) - scene.me["sites"]["power"]
        planned = [_name(job) for job in (self._job, *self._jobs) if job]
        left = ", ".join(planned[:_NAMED_JOBS] + ["..."] * (len(planned) > _NAMED_JOBS))
        near = LABELS[round(rover["y"]) * COLUMNS + round(rover["x"])]
        return [
            f"Your shift: {view['seconds_left']:g} s left, rover at {near}. The packet {packet}. "
            f"A new pod costs: {costs}. At production your sites will use {needed} power.",
            *([f"Left in your plan, which new jobs replace: {left}."] if left else []),
        ]

    def keys(self, scene: Scene) -> list[str]:
        return [
            "jobs: done in order, with the driving that they need. Then the shift ends. One that "
            "is impossible or too slow is not begun, and you are asked again. Each has the key "
            "job, and the keys in brackets:",
            "build (parcel, service): buy a pod at the hub and install it on your empty parcel",
            "refit (parcel, service): take your pod to the hub, pay the outfit fee, put it back",
            "move (parcel, to): move a pod to another parcel of yours",
            "scrap (parcel): return a pod to the hub for 100",
            "survey (parcel): learn any dry parcel's fibre grade",
            "list (parcel, reserve): auction a parcel of yours next quarter",
            "drive (parcel): go there",
            "packet (until): wait for the packet and chase it, until so many seconds are left",
            "ask: be asked again, as after a survey",
            "pitch: end at the hub, for 2 a second left plus 20-50",
            "punt: end at the hub, staking 60 for one of 0, 0, 30, 90, 180",
        ]

    def example(self, scene: Scene) -> Given:
        for parcel in scene.me["parcels"]:
            job = {"job": "build", "parcel": parcel, "service": "power"}
            is_empty = not scene.view["parcels"][LABELS.index(parcel)]["service"]
            if is_empty and not _obstacle(job, scene):
                return {"jobs": [job, {"job": "pitch"}]}
        return {"jobs": [{"job": "pitch"}]}

    def take(self, given: Given, scene: Scene) -> None:
        # With the first job sure to be done, asking again always moves the game on.
        for job in given["jobs"][:1]:
            if job["job"] == "ask":
                raise BadReplyError("refused", "ask cannot be the first job")
            if (obstacle := _obstacle(job, scene)) and not _only_too_late(job, obstacle):
                raise BadReplyError("refused", _failure(job, obstacle))
        self._jobs, self._job, self._steps = list(given["jobs"]), None, []

    def trouble(self, scene: Scene) -> str | None:
        """This also begins the next job, once the last is done."""
        while not self._is_under_way(scene):
            self._job, self._steps = None, []
            if not self._jobs:
                return None
            job = self._jobs.pop(0)
            if job["job"] == "ask":
                return "Your plan reached its job ask"
            if not (obstacle := _obstacle(job, scene)):
                self._job, self._steps = job, _steps(job, scene)
            elif _only_too_late(job, obstacle):
                self.remarks.append(_failure(job, obstacle))
            else:
                return _failure(job, obstacle)
        assert self._job is not None
        for step in self._steps[:1]:
            here = step.command and step.place in (None, scene.rover.at)
            if here and (refusal := scene.refusal(str(step.command), **step.arguments)):
                job, self._job, self._steps = self._job, None, []
                return _failure(job, refusal)
        return None

    def _is_under_way(self, scene: Scene) -> bool:
        if self._job is not None and self._job["job"] == "packet":
            is_futile = scene.packet.caught or scene.rover.is_towing
            return not is_futile and scene.seconds_left > self._job["until"]
        return self._steps not in ([], [Step(scene.rover.at, None)])

    def answer(self, scene: Scene) -> Answer:
        rover = scene.rover
        if self._job is not None and self._job["job"] == "packet":
            return _chase(scene)
        # A pod that is in tow when the shift ends would be lost.
        step, *rest = self._steps or [_RETURN if rover.is_towing else Step(None, "end_shift")]
        if step.place not in (None, rover.at):
            return _drive(scene, str(step.place))
        self._steps = rest
        return scene.if_allowed(str(step.command), **step.arguments)


def _drive(scene: Scene, place: str) -> Answer:
    on_its_way = scene.rover.destination == place
    return PASS if on_its_way else scene.if_allowed("drive", parcel=place)


def _chase(scene: Scene) -> Answer:
    rover, packet = scene.rover, scene.packet
    if packet.parcel is None:
        return PASS
    row, column = divmod(LABELS.index(packet.parcel), COLUMNS)
    in_reach = math.dist((rover.x, rover.y), (column, row)) < _CHASE * packet.seconds_left
    return _drive(scene, packet.parcel) if in_reach else PASS


def _steps(job: Given, scene: Scene) -> list[Step]:
    name, parcel = job["job"], job.get("parcel")
    lift, deploy = Step(parcel, "lift"), Step(job.get("to", parcel), "deploy")
    outfit = Step(AT_HUB, "pod", {"service": job.get("service")})
    steps = {
        "build": [outfit, deploy],
        "refit": [lift, outfit, deploy],
        "move": [lift, deploy],
        "scrap": [lift, _RETURN],
        "survey": [Step(parcel, "survey")],
        "list": [Step(None, "list", {"parcel": parcel, "reserve": job.get("reserve")})],
        "drive": [Step(parcel, None)],
        "packet": [],
        "pitch": [Step(AT_HUB, "pitch")],
        "punt": [Step(AT_HUB, "punt")],
    }[name]
    return [_RETURN, *steps] if steps and scene.rover.is_towing else steps


def _obstacle(job: Given, scene: Scene) -> str | None:
    """Why a job would fail part of the way through, found by doing it in a redealt copy."""
    seat, trial, steps = scene.seat, scene.game.redeal(scene.seat, 0), _steps(job, scene)
    bell = trial.moment + round(scene.seconds_left * TICKS_PER_SECOND)

    def ends_in_time(name: str, /, **arguments: Any) -> bool:
        trial.command(seat, name, **arguments)
        trial.tick(bell - trial.moment)
        return trial.moment < bell

    def is_at(place: str) -> bool:
        return trial.refusal(seat, "drive", parcel=place) is not None

    for step in steps:
        move = "drive", {"parcel": step.place}
        while step.place and not is_at(step.place):
            if not ends_in_time(move[0], **move[1]):
                return NO_TIME
            # The packet has shown, and the rover drives on.
            move = "pass", {}
        if step.command is None:
            continue
        if refusal := trial.refusal(seat, step.command, **step.arguments):
            return refusal
        # All jobs but a survey take effect as they begin.
        must_end = step is not steps[-1] or step.command == "survey"
        if must_end and not ends_in_time(step.command, **step.arguments):
            return NO_TIME
    return None


def _only_too_late(job: Given, obstacle: str) -> bool:
    """A way of ending the shift that the bell forestalls is not worth a prompt."""
    return job["job"] in ("pitch", "punt") and obstacle == NO_TIME


def _name(job: Given) -> str:
    return " ".join(job[key] for key in ("job", "parcel", "service") if key in job)


def _failure(job: Given, reason: str) -> str:
    return f"Your job {_name(job)} cannot be done: {reason}"
