"""The learning rate of each step."""

import math

from graphshift.methods.clock import Clock
from graphshift.settings.shared import TrainingSettings


def learning_rate(training: TrainingSettings, clock: Clock, steps: int) -> float:
    """`steps` are those of an epoch. The warm-up is a factor on the schedule, and its last step has the whole rate."""
    rate = training.lr
    if training.schedule == "steps":
        rate *= training.decay_factor ** sum(clock.epochs_done >= epoch for epoch in training.decay_after)
    elif training.schedule == "cosine":
        rate *= (1 + math.cos(math.pi * clock.share_done)) / 2
    if training.warmup_epochs:
        rate *= min(1.0, (clock.epochs_done + 1 / steps) / training.warmup_epochs)
    return rate


def is_scheduled(training: TrainingSettings) -> bool:
    return training.schedule != "constant" or training.warmup_epochs > 0
