"""What the text and speech embeddings share: a pretrained encoder, and a mean over one of its layers."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar

import torch

from speechmarker.errors import InputError
from speechmarker.features.extractor import Column, Extractor
from speechmarker.models import pretrained, torch_device


@dataclass
class Embedding(Extractor):
    """An encoder's output, averaged.

    Parameters
    ----------
    layer : 0 is the encoder's input, and -1 its last layer
    """

    layer: int = -1

    INPUTS: ClassVar[tuple[str, ...]]
    PROCESSOR: ClassVar[str]

    def load(self) -> None:
        _ = self.processor, self.model

    def _pretrained(self, loader: str, **options: Any) -> Any:
        return pretrained(loader, self.context.model, self.context.revision, **options)

    @cached_property
    def config(self) -> Any:
        config = self._pretrained("AutoConfig")
        n_layers = getattr(config, "num_hidden_layers", 0)
        if not -n_layers - 1 <= self.layer <= n_layers:
            raise InputError(f"'{self.context.model}' has layers 0 to {n_layers}, so there is no layer {self.layer}.")
        return config

    @cached_property
    def processor(self) -> Any:
        return self._pretrained(self.PROCESSOR)

    @cached_property
    def model(self) -> Any:
        model = self._pretrained("AutoModel", config=self.config, dtype=torch.float32)
        if model.main_input_name not in self.INPUTS:
            kind = next(iter(self.NEEDS))
            raise InputError(f"'{self.context.model}' is not a model of {kind}. Name one that is, under `models`.")
        encoder = model.get_encoder() if self.config.is_encoder_decoder else model
        return encoder.eval().to(torch_device(self.context.device))

    def columns(self) -> list[Column]:
        about = "A dimension of a neural embedding; not interpretable"
        return [Column(f"dim_{index}", about) for index in range(self.config.hidden_size)]

    @torch.inference_mode()
    def states(self, inputs: Any) -> torch.Tensor:
        """Shape (batch, positions, width)."""
        output = self.model(**inputs.to(self.model.device), output_hidden_states=self.layer != -1)
        return output.last_hidden_state if self.layer == -1 else output.hidden_states[self.layer]
