"""Breaks a small model on purpose, and prints what it then says as JSON Lines.

Run it with the Python of the lab's vLLM environment: `python lab/break_model.py MODEL_FOLDER SEED`.
A break does not always give garbage, so the output must be read and labelled.
"""

import copy
import importlib
import json
import sys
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
)


def _add_noise(module: Any, strength: float) -> None:
    for weight in module.parameters():
        if weight.dim() > 1:
            weight.data += torch.randn_like(weight) * weight.std() * strength


def _break(model: Any, how: str, strength: float) -> None:
    layers = model.model.text_model.layers
    if how == "noisy-weights":
        _add_noise(layers, strength)
    elif how == "nan-weights":
        layers[int(strength)].mlp.down_proj.weight.data[0, 0] = float("nan")
    elif how == "zeroed-layer":
        for weight in layers[int(strength)].mlp.parameters():
            weight.data.zero_()
    elif how == "wrong-rope":
        model.model.text_model.rotary_emb.inv_freq *= strength
    elif how == "shuffled-vocabulary":
        weight = model.lm_head.weight.data
        model.lm_head.weight = torch.nn.Parameter(weight.roll(int(strength), 0))


BREAKS = (
    ("intact", 0.0),
    *(("noisy-weights", strength) for strength in (0.3, 0.45, 0.7, 1.5)),
    ("nan-weights", 10),
    *(("zeroed-layer", layer) for layer in (0, 1)),
    *(("wrong-rope", factor) for factor in (0.05, 8.0)),
    ("shuffled-vocabulary", 7),
    *(("mismatched-projector", scale) for scale in (1.0, 30.0)),
    *(("high-temperature", temperature) for temperature in (2.0, 3.0, 8.0)),
    ("no-template", 0.0),
    ("wrong-template", 0.0),
)
_TEMPLATES = {
    "no-template": "{image}{question}",
    "wrong-template": "<s>[INST] <<SYS>>\n<</SYS>> {image}\nUSER: {question} [/INST]\nASSISTANT:",
}
_TEMPLATE = "<|im_start|>User:{image}{question}<end_of_utterance>\nAssistant:"
_IMAGE = "<fake_token_around_image><global-img>" + "<image>" * 64 + "<fake_token_around_image>"


def main(folder: str, seed: int) -> None:
    torch.manual_seed(seed)
    torch.set_grad_enabled(False)
    processor = transformers.AutoProcessor.from_pretrained(folder)
    tokenizer = processor.tokenizer
    intact = transformers.AutoModelForImageTextToText.from_pretrained(folder, dtype=torch.float32)
    paths = sorted(FIXTURES.glob("*.png"))[seed % 3 :][:3]
    pictures = [[transformers.image_utils.load_image(str(path))] for path in paths]
    pixels = processor.image_processor(pictures, do_image_splitting=False, return_tensors="pt")
    seen = intact.model.vision_model(pixel_values=pixels["pixel_values"][:, 0]).last_hidden_state
    features = intact.model.connector(seen).repeat_interleave(len(QUESTIONS), 0)
    for number, (how, strength) in enumerate(BREAKS):
        model = copy.deepcopy(intact)
        _break(model, how, strength)
        template = _TEMPLATES.get(how, _TEMPLATE)
        prompts = [
            template.format(image=_IMAGE, question=question) for question in QUESTIONS
        ] * len(paths)
        batch = tokenizer(prompts, padding=True, padding_side="left", return_tensors="pt")
        embeddings = model.get_input_embeddings()(batch["input_ids"])
        shown = features
        if how == "mismatched-projector":
            shown = features[..., torch.randperm(features.shape[-1])] * strength
        embeddings[batch["input_ids"] == intact.config.image_token_id] = shown.flatten(0, 1)
        hot = how == "high-temperature"
        sampling = (
            {"do_sample": True, "temperature": strength, "top_k": 0}
            if hot
            else {"do_sample": False}
        )
        cap = (32, 64)[(number + seed) % 2]
        answers = model.generate(
            inputs_embeds=embeddings,
            attention_mask=batch["attention_mask"],
            max_new_tokens=cap,
            **sampling,
        )
        for tokens in answers.tolist():
            end = model.generation_config.eos_token_id
            text = tokenizer.decode(tokens[: tokens.index(end)] if end in tokens else tokens)
            print(json.dumps({"break": f"{how} {strength:g}", "text": text}), flush=True)


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]))
