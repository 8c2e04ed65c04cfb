"""Send the keys and curves of a run of `gridfound train`, or of each seed's, to W&B or MLflow.

pip install wandb mlflow
python examples/send_run.py wandb runs/first
"""

import argparse
import re
import tomllib
from collections import defaultdict
from pathlib import Path

from tensorboard.backend.event_processing.event_accumulator import EventAccumulator


def history_of(folder):
    """Each step and its figures, in order, less any that a resumed run took back."""
    events = EventAccumulator(str(folder / "tensorboard"), {"scalars": 0}).Reload()
    history = defaultdict(dict)
    for name in events.Tags()["scalars"]:
        for event in events.Scalars(name):
            history[event.step][name] = event.value
    return sorted(history.items())


def to_wandb(name, keys, history):
    import wandb

    with wandb.init(project="gridfound", name=name, config=keys) as run:
        for step, figures in history:
            run.log(figures, step)


def to_mlflow(name, keys, history):
    import mlflow

    with mlflow.start_run(run_name=name):
        mlflow.log_params(keys)
        for step, figures in history:
            # MLflow refuses some names, such as `win_rate/systems+broker+frontier`.
            mlflow.log_metrics({re.sub(r"\W+", "_", k): v for k, v in figures.items()}, step)


def main():
    senders = {"wandb": to_wandb, "mlflow": to_mlflow}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("to", choices=senders)
    parser.add_argument("run", type=Path, help="the folder that was given as --out")
    arguments = parser.parse_args()

    folders = [arguments.run, *sorted(arguments.run.glob("seed-*"))]
    folders = [each for each in folders if (each / "tensorboard").is_dir()]
    if not folders:
        parser.error(f"{arguments.run} holds no run that has begun to train")
    for folder in folders:
        keys = tomllib.loads((folder / "config.toml").read_text(encoding="utf-8"))
        senders[arguments.to](str(folder), keys, history_of(folder))


if __name__ == "__main__":
    main()
