"""The `max_fetches` cap. Every request is paid for here before it is sent."""

from fetcher.base.errors import Deferred

ATTEMPTS = 3  # at one address
OUT_OF_FETCHES = "the fetch cap was reached"


class OutOfFetches(Deferred):
    def __init__(self) -> None:
        super().__init__(OUT_OF_FETCHES)


class Budget:
    """Each job is admitted with its usual cost reserved, so that a small cap gives whole answers.

    At all times `made` + `free` + every reservation = `cap`, and none of them is negative.
    """

    def __init__(self, cap: int, expected: int, held_back: int = 0) -> None:
        self.cap = cap
        self.made = 0
        self.free = cap
        self._unadmitted = expected  # the usual cost of the jobs that are still to come
        self._held_back = held_back  # of `free`, from every extra but the one that claims it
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

    def can_spare(self, allowance: "Allowance", is_extra: bool = False) -> bool:
        """Whether there is a fetch that no other job is counting on."""
        counted_on = self._unadmitted + self._held_back * is_extra
        return self._reserved[allowance] > 0 or self.free > counted_on

    def claim_held_back(self, allowance: "Allowance") -> None:
        if self.free >= self._unadmitted + self._held_back:
            self.free -= self._held_back
            self._reserved[allowance] += self._held_back
            self._held_back = 0

    def spend(self, allowance: "Allowance") -> None:
        if self._reserved[allowance]:
            self._reserved[allowance] -= 1
        elif self.free:
            self.free -= 1
        else:
            raise OutOfFetches
        self.made += 1


class Allowance:
    """One job's share of the budget."""

    def __init__(self, budget: Budget) -> None:
        self._budget = budget

    def spend(self, is_extra: bool = False) -> None:
        if is_extra and not self._budget.can_spare(self, is_extra):
            raise OutOfFetches
        self._budget.spend(self)

    def can_retry(self) -> bool:
        """A retry never takes a fetch that another job is counting on."""
        return self._budget.can_spare(self)
