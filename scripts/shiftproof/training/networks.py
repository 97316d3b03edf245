"""The networks. Each maps a batch to two logits, and its weights depend on the seed alone."""

import torch
from torch import nn

from shiftproof.errors import InputError
from shiftproof.training.plan import Plan
from shiftproof.training.plugins import load_function
from shiftproof.training.winograd import Convolution

SMALLEST_UNPADDED = 20
"""The side of the smallest image that survives five unpadded convolutions and two poolings."""


def convolutional(shape: tuple[int, ...], width: int) -> nn.Sequential:
    """The network of Appendix D at width 64.

    Pooling comes before the ReLU: the same function and gradient, for a quarter of the work.
    """
    padding = int(min(shape[1:]) < SMALLEST_UNPADDED)

    def convolution(inputs: int, outputs: int, *, pool: bool = False) -> list[nn.Module]:
        pooling = [nn.MaxPool2d(2)] if pool else []
        return [Convolution(inputs, outputs, 3, padding=padding), *pooling, nn.ReLU(inplace=True)]

    body = nn.Sequential(
        *convolution(shape[0], width),
        *convolution(width, width, pool=True),
        *convolution(width, 2 * width),
        *convolution(2 * width, 2 * width),
        *convolution(2 * width, 2 * width, pool=True),
        nn.Flatten(),
    )
    features = body(torch.zeros(1, *shape)).shape[1]
    return body + perceptron(features, 8 * width, 2 * width)


def perceptron(features: int, first: int, second: int) -> nn.Sequential:
    return nn.Sequential(
        nn.Linear(features, first),
        nn.ReLU(inplace=True),
        nn.Linear(first, second),
        nn.ReLU(inplace=True),
        nn.Linear(second, 2),
    )


def build_network(plan: Plan, shape: tuple[int, ...]) -> nn.Module:
    """`shape` is that of one input: (features,) or (channels, height, width)."""
    torch.default_generator.manual_seed(plan.seed)  # networks are made on the CPU
    if plan.network:
        return users_network(plan.network, shape)
    if len(shape) == 1:
        network = perceptron(shape[0], 4 * plan.width, 2 * plan.width)
    else:
        network = convolutional(shape, plan.width)
    if plan.initialisation == "he":
        for layer in network:
            if isinstance(layer, nn.Conv2d | nn.Linear) and layer.bias is not None:
                nn.init.kaiming_normal_(layer.weight, nonlinearity="relu")
                nn.init.zeros_(layer.bias)
    return network


def users_network(reference: str, shape: tuple[int, ...]) -> nn.Module:
    network = load_function(reference)(shape)
    if not isinstance(network, nn.Module):
        raise InputError(f"{reference} must return a torch.nn.Module")
    outputs = tuple(network.eval()(torch.zeros(3, *shape)).shape[1:])
    if outputs != (2,):
        raise InputError(f"{reference} must give two logits for each row, not shape {outputs}")
    return network


def last_layer(network: nn.Module) -> nn.Linear:
    layers = [layer for layer in network.modules() if isinstance(layer, nn.Linear)]
    if not layers or layers[-1].out_features != 2:
        raise InputError("this method needs a network whose last linear layer gives the logits")
    return layers[-1]
