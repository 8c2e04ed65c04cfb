"""Train a language model on graded positions, with TRL's GRPO.

python examples/trl_grpo.py MODEL positions.jsonl OUT

Unusable replies all get 0 and teach nothing, so a small model needs trl_sft.py first. Any field of
TRL's `GRPOConfig` may follow, such as `--max_steps 100`.
"""

import datasets
import torch
import trl

from gridfound_agents.language import grade, read_positions


def problems(path):
    return datasets.Dataset.from_list(
        [
            {"prompt": [{"role": "user", "content": line["prompt"]}], "position": line["position"]}
            for line in read_positions(path)
        ]
    )


def grader(most_tokens):
    def graded(completions, completion_ids, position, **_):
        """A reply that is cut off is unusable, as it is in a game."""
        return [
            grade({"position": each}, said[-1]["content"]) if len(ids) < most_tokens else 0.0
            for said, ids, each in zip(completions, completion_ids, position, strict=True)
        ]

    return graded


def main(words=None):
    parser = trl.TrlParser(trl.GRPOConfig, description=__doc__)
    for name in ("model", "file", "out"):
        parser.add_argument(name)
    parser.set_defaults(
        learning_rate=1e-5,
        num_train_epochs=1,
        # A step compares eight replies to one position.
        num_generations=8,
        per_device_train_batch_size=2,
        gradient_accumulation_steps=4,
        max_completion_length=256,
        activation_checkpointing=False,
        use_cpu=not torch.accelerator.is_available(),
        logging_steps=1,
        save_strategy="no",
    )
    config, named = parser.parse_args_into_dataclasses(words)
    config.output_dir = named.out
    reward = grader(config.max_completion_length)
    trainer = trl.GRPOTrainer(named.model, reward, config, train_dataset=problems(named.file))
    trainer.train()
    trainer.save_model()
    return trainer


if __name__ == "__main__":
    main()
