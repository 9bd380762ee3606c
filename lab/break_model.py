"""Breaks a small model on purpose, and prints what it then says as JSON Lines.

Run it with the Python of the lab's vLLM environment:

    python lab/break_model.py MODEL_FOLDER SEED [--rounds N] [--answers N] [--breaks NAME ...]
                              [--bfloat16]

The outputs of one broken model resemble each other, so each answer of a batch gets a break of its
own, where the sort of break allows that. A break does not always give garbage, so the output must
be read and labelled.
"""

import argparse
import importlib
import json
import random
from collections.abc import Callable
from dataclasses import dataclass, field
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
    templates: list[str]
    is_sampled: bool = False
    hooks: list[Any] = field(default_factory=list)

    @property
    def count(self) -> int:
        return len(self.features)

    @property
    def layers(self) -> Any:
        return self.model.model.text_model.layers

    def linear_layers(self) -> list[Any]:
        return [module for module in self.layers.modules() if isinstance(module, torch.nn.Linear)]

    def for_each_answer(self, draw: Callable[[], float]) -> Any:
        values = [draw() for _ in range(self.count)]
        return torch.tensor(values, dtype=self.model.dtype).view(-1, 1, 1)

    def normal(self, width: int) -> Any:
        return torch.randn(self.count, 1, width, dtype=self.model.dtype)

    def scale(self, module: Any, factors: Any) -> None:
        self.hooks.append(module.register_forward_hook(lambda _m, _in, out: out.mul_(factors)))


def noisy_weights(setup: Setup) -> None:
    """Each answer sees the noise with other signs, which makes it other noise."""
    strengths = setup.for_each_answer(lambda: random.choice((0.3, 0.4, 0.5, 0.7, 1.0, 1.5)))

    def noise_for(layer: Any) -> Callable[..., Any]:
        noise = torch.randn_like(layer.weight) * layer.weight.std()
        before = setup.normal(layer.in_features).sign()
        after = setup.normal(layer.out_features).sign() * strengths
        return lambda _, taken, out: out.addcmul_((taken[0] * before) @ noise.T, after)

    for layer in setup.linear_layers():
        setup.hooks.append(layer.register_forward_hook(noise_for(layer)))


def coarse_weights(setup: Setup) -> None:
    coarseness = random.uniform(1.0, 3.0)
    for layer in setup.linear_layers():
        step = layer.weight.std() * coarseness
        layer.weight.div_(step).round_().mul_(step)


def wrong_scales(setup: Setup) -> None:
    strengths = setup.for_each_answer(lambda: random.uniform(0.25, 0.9))
    for layer in setup.linear_layers():
        setup.scale(layer, 1 + strengths * setup.normal(layer.out_features))


def nan_weights(setup: Setup) -> None:
    random.choice(setup.layers).mlp.down_proj.weight[0, 0] = float("nan")


def zeroed_layers(setup: Setup) -> None:
    kept = torch.ones(len(setup.layers), setup.count, 1, 1, dtype=setup.model.dtype)
    for answer in range(setup.count):
        kept[random.sample(range(len(setup.layers)), random.randint(3, 12)), answer] = 0
    for layer, factors in zip(setup.layers, kept, strict=True):
        setup.scale(layer.mlp, factors)


def wrong_rope(setup: Setup) -> None:
    paces = setup.for_each_answer(lambda: 2 ** random.uniform(-5, 5))[:, 0].float()

    def stretched(_: Any, taken: Any, named: dict[str, Any]) -> Any:
        return taken, {"position_ids": named["position_ids"] * paces}

    rope = setup.model.model.text_model.rotary_emb
    setup.hooks.append(rope.register_forward_pre_hook(stretched, with_kwargs=True))


def shifted_vocabulary(setup: Setup) -> None:
    shifts = [random.randint(1, 200) for _ in range(setup.count)]

    def shifted(_module: Any, _taken: Any, logits: Any) -> Any:
        return torch.stack([row.roll(by, -1) for row, by in zip(logits, shifts, strict=True)])

    setup.hooks.append(setup.model.lm_head.register_forward_hook(shifted))


def mismatched_projector(setup: Setup) -> None:
    mixed = [one[:, torch.randperm(one.shape[-1])] for one in setup.features]
    setup.features = torch.stack(mixed) * setup.for_each_answer(lambda: random.choice((1, 30)))


def high_temperature(setup: Setup) -> None:
    temperatures = setup.for_each_answer(lambda: random.choice((2.0, 2.5, 3.0, 5.0, 8.0)))
    setup.scale(setup.model.lm_head, 1 / temperatures)
    setup.is_sampled = True


def wrong_template(setup: Setup) -> None:
    setup.templates = random.choices(_WRONG_TEMPLATES, k=setup.count)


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
        template.format(image=_IMAGE, question=random.choice(QUESTIONS))
        for template in setup.templates
    ]
    batch = tokenizer(prompts, padding=True, padding_side="left", return_tensors="pt")
    embeddings = model.get_input_embeddings()(batch["input_ids"])
    embeddings[batch["input_ids"] == model.config.image_token_id] = setup.features.flatten(0, 1)
    sampling = {"temperature": 1.0, "top_k": 0} if setup.is_sampled else {}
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
    parser.add_argument("--bfloat16", action="store_true", help="faster, on a CPU made for it")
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
    if options.bfloat16:
        frequencies = text_model.rotary_emb.inv_freq
        model, features = model.bfloat16(), features.bfloat16()
        text_model.rotary_emb.inv_freq = frequencies
    tensors = list(text_model.layers.parameters())
    intact = [tensor.clone() for tensor in tensors]
    for damage in [one for one in BREAKS if one.__name__ in options.breaks] * options.rounds:
        shown = features[torch.randint(len(features), (options.answers,))]
        setup = Setup(model, shown, [_TEMPLATE] * options.answers)
        damage(setup)
        for text in _answers(setup, processor.tokenizer):
            print(json.dumps({"break": damage.__name__, "text": text}), flush=True)
        for hook in setup.hooks:
            hook.remove()
        for tensor, original in zip(tensors, intact, strict=True):
            tensor.copy_(original)


if __name__ == "__main__":
    main()
