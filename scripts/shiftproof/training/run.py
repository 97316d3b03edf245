"""The training loop: one method, seed and size, written once for every device."""

from collections.abc import Iterator
from dataclasses import fields
from functools import partial
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn.modules.batchnorm import _BatchNorm

from shiftproof.arrays import Rows
from shiftproof.data.sizes import Size
from shiftproof.data.split import draw
from shiftproof.training.lanes import Lane, Step
from shiftproof.training.method import Batch, row_losses
from shiftproof.training.networks import build_network, last_layer
from shiftproof.training.plan import Plan
from shiftproof.training.plugins import is_capturable
from shiftproof.training.precision import precision_of
from shiftproof.training.randomness import seed_generators, with_own_generators
from shiftproof.training.record import Curve
from shiftproof.training.registry import build_method
from shiftproof.training.tensors import Tensors

NO_SCORE = -1.0


def layout_of(plan: Plan, device: torch.device, *, images: bool) -> torch.memory_format:
    """Channels last is the faster. But a user's network may call `view`, which needs the usual
    layout, and on MPS pooling can abort the process without it (pytorch/pytorch#175190).
    """
    channels_last = images and not plan.network and device.type != "mps"
    return torch.channels_last if channels_last else torch.contiguous_format


class Run:
    """All that changes is in `state`, on the device, and changes in place.

    So a step can be captured as a graph, an epoch never waits for the device, and a checkpoint
    is `state` and `epoch`.
    """

    def __init__(self, plan: Plan, size: Size, data: Tensors, lane: Lane) -> None:
        self.plan, self.size, self.data, self.lane = plan, size, data, lane
        device, prepared = data.device, data.prepared
        self.sample = draw(prepared, size, plan.seed)
        self.batch_size = plan.resolved_batch_size(prepared)
        self.precision = precision_of(plan.precision, device, images=data.images)
        self.layout = layout_of(plan, device, images=data.images)
        self.method = build_method(plan).to(device)
        self.network = build_network(plan, data.shape)
        self.method.adapt(self.network)
        self.network.to(device, memory_format=self.layout)  # type: ignore[call-overload]
        self.validation = lane.send(self.sample.validation)
        self.counts = data.group[lane.send(self.sample.training)].bincount().float()
        self.group_weights = self.counts.mean() / self.counts
        self.weights = list(self.network.state_dict().values())
        self.initial = {p: p.detach().clone() for p in self.network.parameters() if p.requires_grad}
        self.velocity = {p: torch.zeros_like(p) for p in self.initial}
        self.best_weights = [tensor.clone() for tensor in self.weights]
        self.best = torch.tensor([NO_SCORE, 0], device=device)  # validation accuracy, epoch
        self.total_loss = torch.zeros((), device=device)
        self.curve = torch.zeros(plan.epochs, len(fields(Curve)), device=device)
        self.state = [*self.weights, *self.velocity.values(), *self.method.buffers()]
        self.state += [*self.best_weights, self.best, self.total_loss, self.curve]
        self.epoch = 0

    def logits(self, rows: Tensor) -> Tensor:
        inputs = self.data.inputs(rows).contiguous(memory_format=self.layout)
        device, bf16 = self.data.device.type, self.precision == "bf16"
        with torch.autocast(device, torch.bfloat16, enabled=bf16, cache_enabled=False):
            logits: Tensor = self.network(inputs)
        return logits.float()

    def batch(self, rows: Tensor) -> Batch:
        group = self.data.group[rows]
        return Batch(self.data.y[rows], group, self.group_weights[group], self.counts)

    def step(self, rows: Tensor, parameters: list[Any]) -> None:
        """torch.optim.SGD with momentum, after clip_grad_norm_, without their overhead."""
        loss = self.method.loss(self.logits(rows), self.batch(rows))
        gradients = torch.autograd.grad(loss, parameters, materialize_grads=True)
        velocity: list[Tensor] = [self.velocity[parameter] for parameter in parameters]
        with torch.no_grad():
            self.total_loss.add_(loss, alpha=len(rows))
            if self.plan.clip_norm:
                norm = torch.linalg.vector_norm(torch.stack(torch._foreach_norm(gradients)))
                shrink = (self.plan.clip_norm / (norm + 1e-6)).clamp(max=1)
                gradients = torch._foreach_mul(gradients, shrink)
            torch._foreach_mul_(velocity, self.plan.momentum)
            torch._foreach_add_(velocity, gradients)
            torch._foreach_add_(parameters, velocity, alpha=-self.plan.learning_rate)

    def order(self, epoch: int) -> Rows:
        """Shuffled passes over the method's rows, as many rows in all as the training part."""
        training = self.sample.training
        minority = self.data.prepared.group[training] == 1
        rows = self.method.rows(training[~minority], training[minority], epoch / self.plan.epochs)
        generator = np.random.default_rng([self.plan.seed, 2, epoch])  # 0 and 1 draw the sample
        passes = np.tile(rows, (-(-len(training) // len(rows)), 1))
        return generator.permuted(passes, axis=1).ravel()[: len(training)]

    def batches(self, epoch: int) -> list[Tensor]:
        """Batch normalisation needs two rows, so with it a last single row joins the others."""
        rows = self.lane.send(self.order(epoch))
        starts = list(range(self.batch_size, len(rows), self.batch_size))
        normalises = any(isinstance(layer, _BatchNorm) for layer in self.network.modules())
        if normalises and len(rows) % self.batch_size == 1:
            starts = starts[:-1]
        return list(torch.tensor_split(rows, starts))

    def retraining(self, epoch: int) -> bool:
        return epoch >= 0 and self.method.only_last_layer(epoch / self.plan.epochs)

    def compiled_step(self, batches: list[Tensor]) -> Step:
        """For the current stage, with full batches and the short last one."""
        retraining = self.retraining(self.epoch)
        parameters = list(last_layer(self.network).parameters() if retraining else self.velocity)
        step = partial(self.step, parameters=parameters)
        if not all(map(is_capturable, self.plan.users_functions)):
            return step
        return self.lane.compile(step, {len(rows): rows for rows in batches}.values(), self.state)

    def train(self) -> Iterator[bool]:
        """Yield after each piece of work, so that runs can take turns: True when an epoch ends."""
        if self.plan.users_functions:  # a built-in step is captured, and so draws nothing
            return with_own_generators(self.epochs(), self.data.device)
        return self.epochs()

    def epochs(self) -> Iterator[bool]:
        steps: dict[bool, Step] = {}
        while self.epoch < self.plan.epochs:
            batches = self.batches(self.epoch)
            retraining = self.retraining(self.epoch)
            if retraining and not self.retraining(self.epoch - 1):
                self.restart_last_layer()
            self.network.train(not retraining)
            # For dropout and the like, which must repeat after a resume.
            seed_generators(self.plan.seed * 1_000_003 + self.epoch, self.data.device)
            if retraining not in steps:
                steps[retraining] = self.compiled_step(batches)
            for rows in batches:
                steps[retraining](rows)
                yield False
            self.validate()
            self.epoch += 1
            yield True

    @torch.no_grad()
    def restart_last_layer(self) -> None:
        for parameter in last_layer(self.network).parameters():
            parameter.copy_(self.initial[parameter])
            self.velocity[parameter].zero_()
        self.best.fill_(NO_SCORE)

    @torch.no_grad()
    def predict(self, rows: Tensor) -> Tensor:
        self.network.eval()
        in_cache = self.data.images and self.data.device.type == "cpu"
        chunks = torch.split(rows, 64 if in_cache else 1024)
        return torch.cat([self.logits(chunk) for chunk in chunks])

    @torch.no_grad()
    def validate(self) -> None:
        """Keep the weights of the first epoch with the best balanced validation accuracy."""
        logits, batch = self.predict(self.validation), self.batch(self.validation)
        members = torch.stack([1 - batch.group, batch.group])
        accuracy = ((members * (logits.argmax(1) == batch.y)).sum(1) / members.sum(1)).mean()
        loss = (batch.weight * row_losses(logits, batch)).mean()
        training_loss = self.total_loss / len(self.sample.training)
        self.curve[self.epoch] = torch.stack([training_loss, loss, accuracy])
        self.total_loss.zero_()
        candidate = torch.stack([accuracy, torch.full_like(accuracy, self.epoch + 1)])
        better = accuracy > self.best[0]
        pairs = zip([*self.weights, candidate], [*self.best_weights, self.best], strict=True)
        for current, best in pairs:
            torch.where(better, current, best, out=best)

    def scores(self, rows: Tensor) -> Tensor:
        """The minority's logit minus the majority's."""
        logits = self.predict(rows)
        return logits[:, 1] - logits[:, 0]

    def test_scores(self) -> Tensor:
        """Those of the selected model, which stays in place. This ends the run."""
        torch._foreach_copy_(self.weights, self.best_weights)
        return self.scores(self.lane.send(np.flatnonzero(self.data.prepared.test)))
