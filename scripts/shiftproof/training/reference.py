"""Training as it is usually written: what the fast loop is tested and timed against."""

from collections.abc import Iterable, Iterator, Sequence

import torch
from torch import Tensor, nn
from torch.utils.data import DataLoader, Dataset

from shiftproof.data.prepared import Prepared
from shiftproof.training.method import Batch, Method
from shiftproof.training.plan import Plan


def plain_network(width: int) -> nn.Sequential:
    """Appendix D's network from torch's stock layers, with each ReLU before its pooling."""
    w = width
    return nn.Sequential(
        nn.Conv2d(3, w, 3),
        nn.ReLU(),
        nn.Conv2d(w, w, 3),
        nn.ReLU(),
        nn.MaxPool2d(2),
        nn.Conv2d(w, 2 * w, 3),
        nn.ReLU(),
        nn.Conv2d(2 * w, 2 * w, 3),
        nn.ReLU(),
        nn.Conv2d(2 * w, 2 * w, 3),
        nn.ReLU(),
        nn.MaxPool2d(2),
        nn.Flatten(),
        nn.Linear(32 * w, 8 * w),
        nn.ReLU(),
        nn.Linear(8 * w, 2 * w),
        nn.ReLU(),
        nn.Linear(2 * w, 2),
    )


class Images(Dataset[tuple[Tensor, int]]):
    """What torchvision's ToTensor and Normalize do to each image, less the detour through PIL."""

    def __init__(self, data: Prepared) -> None:
        self.data = data
        self.mean, self.std = (torch.tensor(v / 255).view(-1, 1, 1) for v in (data.mean, data.std))

    def __getitem__(self, row: int) -> tuple[Tensor, int]:
        image = torch.tensor(self.data.x[row]).permute(2, 0, 1).contiguous().float() / 255
        return (image - self.mean) / self.std, int(self.data.y[row])


def plain_steps(
    network: nn.Module,
    method: Method,
    plan: Plan,
    data: Prepared,
    counts: Tensor,
    batches: Iterable[Sequence[int]],
) -> Iterator[float]:
    """Train in fp32, on the device of `counts`, and yield each step's loss."""
    optimiser = torch.optim.SGD(network.parameters(), plan.learning_rate, plan.momentum)
    weights = torch.stack([torch.ones_like(counts[0]), counts[0] / counts[1]])
    weights = weights / (weights @ counts / counts.sum())
    for images, labels in DataLoader(Images(data), batch_sampler=map(list, batches)):
        x, y = images.to(counts.device), labels.to(counts.device)
        optimiser.zero_grad()
        loss = method.loss(network(x), Batch(y, y, weights[y], counts))
        loss.backward()  # type: ignore[no-untyped-call]
        if plan.clip_norm:
            nn.utils.clip_grad_norm_(network.parameters(), plan.clip_norm)
        optimiser.step()
        yield loss.item()
