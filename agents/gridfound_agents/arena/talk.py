"""Controls that show whether talk does any work: silence, or the words of another game."""

import contextlib
from collections.abc import Iterator, Sequence

import numpy as np

from gridfound_env.batch.kernel import Autoreset
from gridfound_env.batch.seating import SeatedBatch
from gridfound_env.compiling.records import Indices
from gridfound_env.core.board import SEATS
from gridfound_env.core.turn import PASS
from gridfound_env.game.moves import SAY, Answer
from gridfound_env.players.protocols import Player

from .matches import MUTE, Chunk, game_seeds

Answers = Indices | list[Answer]
# What was said, by row, quarter and round.
Words = dict[tuple[int, int, int], Answer]


def donor_seed(seed: int) -> int:
    """The game whose words a shuffle puts into the game with this seed."""
    return game_seeds(seed, range(1))[0]


def borrowed_words(chunk: Chunk, players: Sequence[Player]) -> Words:
    """What each seat says in its donor game, where the same players sit as they do here."""
    words: Words = {}
    if chunk.talk == MUTE or "treaties" not in chunk.settings.ruleset.added:
        return words
    batch = SeatedBatch(chunk.settings, len(chunk.seeds), [None] * SEATS)

    def overhear(rows: Indices, answers: Answers) -> Answers:
        for index, when in _speeches(batch, rows, answers):
            words[when] = answers[index] if isinstance(answers, list) else int(answers[index])
        return answers

    batch.censor = overhear
    with contextlib.closing(batch):
        for lane, seated in enumerate(chunk.seated):
            batch.seat([players[each] for each in seated], lane)
        batch.reset(map(donor_seed, chunk.seeds.tolist()))
        batch.step(Autoreset.OFF.value)
    return words


def dub(batch: SeatedBatch, words: Words) -> None:
    """Before anyone is seated: have each seat say these words, where it may, and nothing else."""

    def replaced(rows: Indices, answers: Answers) -> Answers:
        for index, when in _speeches(batch, rows, answers):
            said = words.get(when, PASS)
            answers[index] = said if _may_say(batch, when[0], said) else PASS
        return answers

    batch.carries_chat = False
    if "treaties" in batch.settings.ruleset.added:
        batch.censor = replaced


def _speeches(
    batch: SeatedBatch, rows: Indices, answers: Answers
) -> Iterator[tuple[int, tuple[int, int, int]]]:
    """Which of the answers are given in a round of talk, and when."""
    lanes = rows // SEATS
    rounds = batch.games["talk"]["this_round"][lanes]
    for index in np.flatnonzero(rounds).tolist():
        if not (isinstance(answer := answers[index], tuple) and answer[0] == SAY):
            quarter = batch.games["district"]["quarter"][lanes[index]]
            yield index, (int(rows[index]), int(quarter), int(rounds[index]))


def _may_say(batch: SeatedBatch, row: int, said: Answer) -> bool:
    if isinstance(said, tuple):
        return not batch.game(row // SEATS).refusal(row % SEATS, said[0], **said[1])
    return said == PASS or bool(batch.observe(np.array([row]))[1][0, said])
