"""The game needs none of the heavy libraries. `make lint` holds the layers."""

from properties.helpers import python


def test_playing_loads_no_heavy_library():
    script = (
        "import sys, gymnasium, gridfound_env; "
        "env = gymnasium.make('Gridfound-v0', render_mode='ansi'); "
        "env.reset(); env.step(0); env.render(); "
        "print(sorted({'torch', 'pygame', 'matplotlib', 'gridfound_agents'} & set(sys.modules)))"
    )
    assert python("-c", script).stdout == "[]\n"
