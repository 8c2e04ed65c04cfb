"""The TRL examples take real steps, on a tiny random model whose tokens are whole lines."""

import json
import runpy
from pathlib import Path

import pytest
import tokenizers
import torch
import transformers

from gridfound_agents.language.export import export_games
from gridfound_agents.language.reader import read
from gridfound_env import TextPlayer

EXAMPLES = Path(__file__).parents[2] / "examples"
TEMPLATE = (
    "{% for each in messages %}<{{ each.role }}>{{ each.content }}<end>{% endfor %}"
    "{% if add_generation_prompt %}<assistant>{% endif %}"
)
MARKS = ["<user>", "<assistant>"]


@pytest.fixture
def position(positions, tmp_path, monkeypatch):
    """A folder with `one.jsonl`, and the model `tiny`, which has a token for its best reply."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("datasets.config.HF_DATASETS_CACHE", tmp_path / "cache")
    Path("one.jsonl").write_text(json.dumps(positions[0]) + "\n")
    words = ["<end>", "?", positions[0]["completion"], *MARKS]
    lines = tokenizers.Tokenizer(
        tokenizers.models.WordLevel({word: at for at, word in enumerate(words)}, "?")
    )
    lines.pre_tokenizer = tokenizers.pre_tokenizers.Split("\n", "removed")
    lines.add_special_tokens(MARKS)
    transformers.PreTrainedTokenizerFast(
        tokenizer_object=lines, eos_token="<end>", pad_token="<end>", chat_template=TEMPLATE
    ).save_pretrained("tiny")
    torch.manual_seed(0)
    sizes = {"hidden_size": 16, "intermediate_size": 32, "num_attention_heads": 2}
    config = transformers.LlamaConfig(
        vocab_size=len(words), num_hidden_layers=1, bos_token_id=None, eos_token_id=0, **sizes
    )
    transformers.LlamaForCausalLM(config).save_pretrained("tiny")
    return positions[0]


def run(name, words):
    # Not every processor is quick in bfloat16.
    words += " --bf16 false --use_cpu --disable_tqdm true"
    return runpy.run_path(str(EXAMPLES / name))["main"](words.split())


def chance_of_the_best_reply(folder, position):
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    tokens = tokenizer(f"<user>{position['prompt']}<end><assistant>{position['completion']}")
    *prompt, reply = tokens["input_ids"]
    model = transformers.AutoModelForCausalLM.from_pretrained(folder)
    return model(torch.tensor([prompt])).logits[0, -1].softmax(0)[reply].item()


def test_grpo_learns_the_reply_that_is_graded_best(position):
    options = "--max_steps 20 --learning_rate 0.03 --max_completion_length 3"
    trainer = run("trl_grpo.py", f"tiny one.jsonl tuned {options}")
    rewards = [each["reward"] for each in trainer.state.log_history if "reward" in each]
    assert len(rewards) == 20 and sum(rewards[:3]) / 3 < 0.5 < sum(rewards[-3:]) / 3
    before, after = (chance_of_the_best_reply(each, position) for each in ("tiny", "tuned"))
    assert before < 0.3 and after > 0.6


def test_grpo_pays_nothing_for_a_reply_that_was_cut_off(position):
    graded = runpy.run_path(str(EXAMPLES / "trl_grpo.py"))["grader"](most_tokens=3)
    said = [{"role": "assistant", "content": position["completion"]}]
    assert graded([said] * 2, [[2, 0], [2, 1, 1]], [position["position"]] * 2) == [1, 0]


def test_imitation_learns_a_positions_best_reply_and_not_its_prompt(position):
    trainer = run("trl_sft.py", "tiny one.jsonl tuned --max_steps 20 --learning_rate 0.03")
    assert chance_of_the_best_reply("tuned", position) > 0.6
    (labels,) = next(iter(trainer.get_train_dataloader()))["labels"].tolist()
    assert [each for each in labels if each >= 0] == [2, 0]


def test_imitation_reads_an_exports_usable_turns(position):
    hesitant = TextPlayer(lambda prompt: read(prompt) if "last try" in prompt else "Hm")
    turns = export_games("games.jsonl", hesitant, games=1, rules={"quarters": 1})
    trainer = run("trl_sft.py", "tiny games.jsonl tuned --max_steps 1")
    assert len(trainer.train_dataset) == turns / 2
