"""Teach a language model to give usable orders, by imitation with TRL.

python examples/trl_sft.py MODEL positions.jsonl OUT

The file is from `gridfound positions`, `gridfound export` or `--transcripts`. Any field of TRL's
`SFTConfig` may follow, such as `--learning_rate 1e-5`.
"""

import datasets
import torch
import trl
from torch.nn.functional import cross_entropy


def turns(path):
    """The usable replies, as conversations whose loss is on the reply alone."""
    rows = datasets.load_dataset("json", data_files=path, split="train")
    if "messages" in rows.column_names:
        rows = rows.filter(lambda row: not row["metadata"]["problem"])
    return rows.map(conversation, remove_columns=rows.column_names)


def conversation(row):
    asked, said = row.get("messages") or [
        {"role": "user", "content": row["prompt"]},
        {"role": "assistant", "content": row["completion"]},
    ]
    return {"prompt": [asked], "completion": [said]}


class ReplyTrainer(trl.SFTTrainer):
    """Makes logits for the reply alone. On a CPU, TRL would make them for the prompt too."""

    def compute_loss(self, model, inputs, return_outputs=False, num_items_in_batch=None):
        labels = inputs.pop("labels")[:, 1:]
        kept = (labels >= 0).any(0).nonzero()[:, 0]
        logits = model(**inputs, logits_to_keep=kept, use_cache=False).logits
        losses = cross_entropy(logits.transpose(1, 2), labels[:, kept], reduction="sum")
        return losses / num_items_in_batch


def main(words=None):
    parser = trl.TrlParser(trl.SFTConfig, description=__doc__)
    for name in ("model", "file", "out"):
        parser.add_argument(name)
    parser.add_argument("--layers", type=int, help="train only the last ones, which is quicker")
    parser.set_defaults(
        # TRL's 1,024 tokens would end within the prompt.
        max_length=4096,
        learning_rate=3e-4,
        warmup_steps=0.05,
        num_train_epochs=1,
        per_device_train_batch_size=1,
        activation_checkpointing=False,
        use_cpu=not torch.accelerator.is_available(),
        save_strategy="no",
    )
    config, named = parser.parse_args_into_dataclasses(words)
    config.output_dir = named.out
    kind = ReplyTrainer if config.use_cpu else trl.SFTTrainer
    trainer = kind(named.model, config, train_dataset=turns(named.file))
    if named.layers:
        trainer.model.requires_grad_(False)
        trainer.model.base_model.layers[-named.layers :].requires_grad_(True)
    trainer.train()
    trainer.save_model()
    return trainer


if __name__ == "__main__":
    main()
