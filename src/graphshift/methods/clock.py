"""How far a run is. The loop moves the clock, and a method or a schedule reads it."""


class Clock:
    def __init__(self) -> None:
        self.epochs_done = 0.0  # before the present step, so it has a fraction within an epoch
        self.length = 1  # in epochs; only `share_done` may read it
        self.was_length_read = False  # if not, a longer run would have begun in the very same way

    @property
    def share_done(self) -> float:
        """From 0 at the first step to just under 1 at the last."""
        self.was_length_read = True
        return self.epochs_done / self.length
