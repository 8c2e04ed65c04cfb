import itertools

from gridfound_env import Game
from gridfound_env.game.game import engine_of
from gridfound_env.players.lookup import find_player
from gridfound_env.rooms import protocol
from gridfound_env.rooms.mirror import Mirror
from gridfound_env.rooms.room import Room

PATIENCE = 120
CALM = {"incident_percent": 0, "event_percent": 0}


def room_of(game=None, ai=None, **options):
    """Its checkpoints are listed in `kept`."""
    game = game or Game(3, rules=CALM)
    ruleset, kept = engine_of(game).ruleset, []
    players = [find_player(name, ruleset) for name in ai or ruleset.default_table]
    room = Room(game, players, kept.append, **options)
    room.kept = kept
    return room


class Guest:
    """A client with no socket. All that it is sent goes through JSON, and is kept in `traffic`."""

    def __init__(self, room, *seats, program=False, token=""):
        self.room, self.mirror, self.traffic = room, Mirror(), []
        self._hello, self._ids = protocol.Hello(1, "", token, program), itertools.count(1)
        self.connect()
        for seat in seats:
            assert self.ask(protocol.Claim, seat) is None

    def connect(self):
        self.member, welcome = self.room.admit(self._hello)
        self._hello.token = welcome.token
        self.mirror.receive(welcome)
        self.listen()

    def listen(self):
        for message in map(protocol.encode, self.room.outgoing(self.member)):
            self.traffic.append(message)
            self.mirror.receive(protocol.from_room(message))
        return self.mirror

    def ask(self, kind, *values):
        """Returns the refusal."""
        request = protocol.from_client(protocol.encode(kind(next(self._ids), *values)))
        refusal = self.room.receive(self.member, request)
        self.listen()
        return refusal

    def command(self, seat, name, **arguments):
        return self.ask(protocol.Command, self.listen().timing().stage, seat, name, arguments)

    @property
    def view(self):
        return self.listen().view()

    @property
    def roster(self):
        return self.listen().roster


def run(room, until):
    """Every person lets every clock run out."""
    for _ in range(20_000):
        if until(room.session.view(())):
            return
        room.update(0.5)
    raise AssertionError("it never came to that")
