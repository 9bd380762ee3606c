"""Breaks a small model on purpose, and prints what it then says as JSON Lines.

Run it with the Python of the lab's vLLM environment:

    python lab/break_model.py MODEL_FOLDER SEED [--rounds N] [--answers N] [--breaks NAME ...]

The outputs of one broken model resemble each other, so each round draws its breaks afresh.
A break does not always give garbage, so the output must be read and labelled.
"""

import argparse
import importlib
import json
import random
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import cycle, islice
from pathlib import Path
from typing import Any

# Neither is installed where the type checker runs.
torch: Any = importlib.import_module("torch")
transformers: Any = importlib.import_module("transformers")

FIXTURES = Path(__file__).resolve().parent.parent / "fixtures" / "images"
QUESTIONS = (
    "Describe this image.",
    "What text is in the image?",
    "Décris cette image en détail.",
    "What is the main color?",
    "What number is written in the image?",
    "Summarise what you see.",
    "Was zeigt dieses Bild?",
    "List the objects in the picture.",
)
CAPS = (32, 48, 64)
_TEMPLATE = "<|im_start|>User:{image}{question}<end_of_utterance>\nAssistant:"
_WRONG_TEMPLATES = (
    "{image}{question}",
    "<s>[INST] <<SYS>>\n<</SYS>> {image}\nUSER: {question} [/INST]\nASSISTANT:",
    "<start_of_turn>user\n{image}{question}<end_of_turn>\n<start_of_turn>model\n",
)
_IMAGE = "<fake_token_around_image><global-img>" + "<image>" * 64 + "<fake_token_around_image>"


@dataclass
class Setup:
    """All that a break may change."""

    model: Any
    features: Any
    """One picture's features for each answer."""
    template: str = _TEMPLATE
    temperature: float = 0.0
    hooks: list[Any] = field(default_factory=list)

    @property
    def layers(self) -> Any:
        return self.model.model.text_model.layers

    def matrices(self) -> list[Any]:
        return [weight for weight in self.layers.parameters() if weight.dim() > 1]


def noisy_weights(setup: Setup) -> None:
    strength = random.choice((0.3, 0.4, 0.5, 0.7, 1.0, 1.5))
    for weight in setup.matrices():
        weight.add_(torch.randn_like(weight), alpha=float(weight.std()) * strength)


def coarse_weights(setup: Setup) -> None:
    coarseness = random.uniform(1.0, 3.0)
    for weight in setup.matrices():
        step = weight.std() * coarseness
        weight.div_(step).round_().mul_(step)


def wrong_scales(setup: Setup) -> None:
    """Each answer gets a broken model of its own, since scales can differ within a batch."""
    strengths = torch.empty(len(setup.features), 1, 1).uniform_(0.25, 0.9)
    for module in setup.layers.modules():
        if isinstance(module, torch.nn.Linear):
            scales = 1 + strengths * torch.randn(len(strengths), 1, module.out_features)
            setup.hooks.append(module.register_forward_hook(lambda _m, _i, out, s=scales: out * s))


def nan_weights(setup: Setup) -> None:
    random.choice(setup.layers).mlp.down_proj.weight[0, 0] = float("nan")


def zeroed_layers(setup: Setup) -> None:
    for layer in random.sample(list(setup.layers), random.randint(3, 12)):
        layer.mlp.down_proj.weight.zero_()


def wrong_rope(setup: Setup) -> None:
    setup.model.model.text_model.rotary_emb.inv_freq *= 2 ** random.uniform(-5, 5)


def shifted_vocabulary(setup: Setup) -> None:
    weight = setup.model.lm_head.weight
    weight.copy_(weight.roll(random.randint(1, 200), 0))


def mismatched_projector(setup: Setup) -> None:
    mixed = setup.features[..., torch.randperm(setup.features.shape[-1])]
    setup.features = mixed * random.choice((1, 30))


def high_temperature(setup: Setup) -> None:
    setup.temperature = random.choice((2.0, 2.5, 3.0, 5.0, 8.0))


def wrong_template(setup: Setup) -> None:
    setup.template = random.choice(_WRONG_TEMPLATES)


BREAKS: tuple[Callable[[Setup], None], ...] = (
    *(noisy_weights,) * 3,
    *(wrong_scales,) * 2,
    *(high_temperature,) * 2,
    coarse_weights,
    nan_weights,
    zeroed_layers,
    wrong_rope,
    shifted_vocabulary,
    mismatched_projector,
    wrong_template,
)


def _answers(setup: Setup, tokenizer: Any) -> list[str]:
    model = setup.model
    prompts = [
        setup.template.format(image=_IMAGE, question=question)
        for question in islice(cycle(random.sample(QUESTIONS, len(QUESTIONS))), len(setup.features))
    ]
    batch = tokenizer(prompts, padding=True, padding_side="left", return_tensors="pt")
    embeddings = model.get_input_embeddings()(batch["input_ids"])
    embeddings[batch["input_ids"] == model.config.image_token_id] = setup.features.flatten(0, 1)
    sampling = {"temperature": setup.temperature, "top_k": 0} if setup.temperature else {}
    answers = model.generate(
        inputs_embeds=embeddings,
        attention_mask=batch["attention_mask"],
        max_new_tokens=random.choice(CAPS),
        do_sample=bool(sampling),
        **sampling,
    ).tolist()
    end = model.generation_config.eos_token_id
    return [tokenizer.decode(row[: row.index(end)] if end in row else row) for row in answers]


def _options() -> argparse.Namespace:
    names = sorted({damage.__name__ for damage in BREAKS})
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder")
    parser.add_argument("seed", type=int)
    parser.add_argument("--rounds", type=int, default=2)
    parser.add_argument("--answers", type=int, default=8, help="for each break")
    parser.add_argument("--breaks", nargs="+", choices=names, default=names)
    return parser.parse_args()


def main() -> None:
    options = _options()
    folder = options.folder
    random.seed(options.seed)
    torch.manual_seed(options.seed)
    torch.set_grad_enabled(False)
    processor = transformers.AutoProcessor.from_pretrained(folder)
    model = transformers.AutoModelForImageTextToText.from_pretrained(folder, dtype=torch.float32)
    paths = sorted(FIXTURES.glob("*.png"))
    pictures = [[transformers.image_utils.load_image(str(path))] for path in paths]
    pixels = processor.image_processor(pictures, do_image_splitting=False, return_tensors="pt")
    seen = model.model.vision_model(pixel_values=pixels["pixel_values"][:, 0]).last_hidden_state
    features = model.model.connector(seen)
    text_model = model.model.text_model
    tensors = [*text_model.parameters(), *text_model.buffers(), model.lm_head.weight]
    intact = [tensor.clone() for tensor in tensors]
    for damage in [one for one in BREAKS if one.__name__ in options.breaks] * options.rounds:
        setup = Setup(model, features[torch.randint(len(features), (options.answers,))])
        damage(setup)
        for text in _answers(setup, processor.tokenizer):
            print(json.dumps({"break": damage.__name__, "text": text}), flush=True)
        for hook in setup.hooks:
            hook.remove()
        for tensor, original in zip(tensors, intact, strict=True):
            tensor.copy_(original)


if __name__ == "__main__":
    main()
