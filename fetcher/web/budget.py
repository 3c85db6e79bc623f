"""The `max_fetches` cap. Every request is paid for here before it is sent."""

from fetcher.base.errors import Deferred

ATTEMPTS = 3  # at one address
OUT_OF_FETCHES = "the fetch cap was reached"


class Budget:
    """Each job is admitted with its usual cost reserved, so that a small cap gives whole answers.

    At all times `made` + `free` + every reservation = `cap`, and none of them is negative.
    """

    def __init__(self, cap: int, expected: int) -> None:
        self.cap = cap
        self.made = 0
        self.free = cap
        self._unadmitted = expected  # the usual cost of the jobs that are still to come
        self._reserved: dict[Allowance, int] = {}

    def admit(self, cost: int) -> "Allowance":
        """Reserves a job's usual cost, or what is left of the cap."""
        allowance = Allowance(self)
        self._reserved[allowance] = min(cost, self.free)
        self.free -= self._reserved[allowance]
        self._unadmitted -= cost
        return allowance

    def release(self, allowance: "Allowance") -> None:
        self.free += self._reserved.pop(allowance)

    def can_spare(self, allowance: "Allowance") -> bool:
        """Whether there is a fetch that no other job is counting on."""
        return self._reserved[allowance] > 0 or self.free > self._unadmitted

    def spend(self, allowance: "Allowance") -> None:
        if self._reserved[allowance]:
            self._reserved[allowance] -= 1
        elif self.free:
            self.free -= 1
        else:
            raise Deferred(OUT_OF_FETCHES)
        self.made += 1


class Allowance:
    """One job's share of the budget."""

    def __init__(self, budget: Budget) -> None:
        self._budget = budget

    def spend(self, is_extra: bool = False) -> None:
        if is_extra and not self._budget.can_spare(self):
            raise Deferred(OUT_OF_FETCHES)
        self._budget.spend(self)

    def can_retry(self) -> bool:
        """A retry never takes a fetch that another job is counting on."""
        return self._budget.can_spare(self)
