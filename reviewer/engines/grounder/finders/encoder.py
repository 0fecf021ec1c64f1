"""An image-text model, loaded by name."""

import threading
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from reviewer.core.box import Array
from reviewer.core.errors import ReviewerError
from reviewer.formats.torch_files import from_vision_extra

DEFAULT_ENCODER = "google/siglip-base-patch16-224"


def _best_device() -> str:
    torch = from_vision_extra("torch")
    if torch.cuda.is_available():
        return "cuda"
    return "mps" if torch.backends.mps.is_available() else "cpu"


class Encoder:
    """A model such as CLIP or SigLIP, which turns texts and images into unit vectors that can be compared."""

    def __init__(self, name: str) -> None:
        self.name = name
        self._torch = from_vision_extra("torch")
        transformers = from_vision_extra("transformers")
        self._device = _best_device()
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        try:
            self._model = transformers.AutoModel.from_pretrained(name, trust_remote_code=False).to(self._device).eval()
            self._tokenizer = transformers.AutoTokenizer.from_pretrained(name, trust_remote_code=False)
        except (OSError, ValueError) as error:
            raise ReviewerError(f"The encoder {name!r} cannot be loaded: {str(error).splitlines()[0]}") from None
        if not hasattr(self._model, "get_text_features"):
            raise ReviewerError(f"{name!r} is not an image-text model such as CLIP or SigLIP.")
        self._texts: dict[str, Array] = {}
        self._lock = threading.Lock()

    def _embedded(self, embed: Any, inputs: Any) -> Array:
        with self._torch.inference_mode():
            output = embed(**{name: value.to(self._device) for name, value in inputs.items()})
        features = getattr(output, "pooler_output", output).float().cpu().numpy()
        return np.asarray(features / np.linalg.norm(features, axis=1, keepdims=True))

    def texts(self, phrases: Sequence[str]) -> Array:
        """Embed phrases, with a cache. They are padded to full length, as SigLIP was trained; CLIP ignores it."""
        with self._lock:
            new = [phrase for phrase in dict.fromkeys(phrases) if phrase not in self._texts]
            if new:
                length = self._model.config.text_config.max_position_embeddings
                tokens = self._tokenizer(
                    new, padding="max_length", max_length=length, truncation=True, return_tensors="pt"
                )
                vectors = self._embedded(self._model.get_text_features, tokens)
                self._texts.update(zip(new, vectors, strict=True))
            return np.array([self._texts[phrase] for phrase in phrases])

    def images(self, images: Sequence[Image.Image]) -> Array:
        pixels = _image_processor(self.name)(images=list(images), return_tensors="pt")
        return self._embedded(self._model.get_image_features, pixels)

    def require_dimension(self, dimension: int, source: Path) -> None:
        """Refuse a file of features that this model cannot have made."""
        own = self.texts(["object"]).shape[1]
        if own != dimension:
            raise ReviewerError(
                f"{source} has {dimension} dimensions, but {self.name} gives {own}. Name the encoder that made it."
            )


@cache
def _image_processor(name: str) -> Any:
    processor = from_vision_extra("transformers").AutoProcessor.from_pretrained(name, trust_remote_code=False)
    return processor.image_processor


@cache
def load_encoder(name: str) -> Encoder:
    return Encoder(name)
