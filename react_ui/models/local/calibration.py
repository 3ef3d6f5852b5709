"""Measures what each linear layer's input is usually like, so that 8 bits are spent well."""

from dataclasses import dataclass
from functools import partial

import torch
from torch import nn

SLICE_ROWS = 2048  # of a layer that are widened to float32 at a time, to spare memory

SAMPLE = """Could you explain how tides work, and then help me with a sum?

Certainly. The Moon pulls on the oceans, and as the Earth turns, most coasts pass through two \
bulges of water a day. Saint-Malo, in Brittany, sees a range of about 13 metres.

A ferry carries 248 cars at $37.50 each, so it takes 248 * 37.5 = $9,300. If 16% cancel, then:

```python
def takings(cars, fare, cancelled=0.16):
    return round(cars * fare * (1 - cancelled), 2)
print(takings(248, 37.5))  # 7812.0
```

SELECT port, count(*) FROM crossings WHERE day > '2019-06-30' GROUP BY port;
{"port": "Cádiz", "open": true}  ¿A qué hora sale el barco? 下一班船几点开？"""


@dataclass(frozen=True)
class Inputs:
    mean: torch.Tensor  # of each channel
    spread: torch.Tensor


def calibrate(network: nn.Module, tokens: list[int]) -> dict[str, Inputs]:
    """One pass in float32. Gives what each layer saw, by its name."""
    seen: dict[str, Inputs] = {}

    def forward(name: str, layer: nn.Linear, x: torch.Tensor) -> torch.Tensor:
        rows = x.float().flatten(0, -2)[1:]  # the first token is unlike any other
        if len(rows) > 1:
            seen[name] = Inputs(rows.mean(0), rows.std(0))
        output = torch.cat(
            [x.float() @ each.float().T for each in layer.weight.split(SLICE_ROWS)], -1
        )
        return (output if layer.bias is None else output + layer.bias).to(x.dtype)

    layers = {name: each for name, each in network.named_modules() if type(each) is nn.Linear}
    for name, layer in layers.items():
        vars(layer)["forward"] = partial(forward, name, layer)
    with torch.no_grad():
        network(torch.tensor([tokens]), use_cache=False)
    for layer in layers.values():
        del vars(layer)["forward"]
    return seen
