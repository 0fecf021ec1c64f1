"""A run's money: setting it aside before each call, and charging what the call took."""

import json
from collections.abc import Sequence
from dataclasses import dataclass

from reviewer.core.errors import ReviewerError
from reviewer.core.results.run import Spending
from reviewer.llm.endpoint import Endpoint
from reviewer.llm.habits import Habits
from reviewer.llm.replies import TokenCounts, token_counts
from reviewer.llm.request import RequestBody, RequestSize, cap_of
from reviewer.store.project import Project
from reviewer.store.tables.calls import Call, Charge


@dataclass(frozen=True)
class Budget:
    """What a run may spend."""

    dollars: float | None = None
    shared_with: Sequence[str] = ()  # the ids of other runs that draw on the same sum
    in_batches: bool = False  # so their prices apply


NO_BUDGET = Budget()


class Account:
    """Prices the calls of one run."""

    def __init__(self, project: Project, run_id: str, endpoint: Endpoint, budget: Budget) -> None:
        self._calls = project.calls
        self._db = project.db
        self._endpoint = endpoint
        self._habits = Habits(project, endpoint)
        self.run_ids = (run_id, *budget.shared_with)
        self.budget = budget.dollars
        self.prices = endpoint.in_batches if budget.in_batches else endpoint
        if self.budget is not None and not self.prices.has_price:
            raise ReviewerError(
                f"A budget needs the price of {endpoint.model}. Pass --price INPUT OUTPUT, in dollars for a "
                "million tokens."
            )

    @property
    def spending(self) -> Spending | None:
        """What the run has spent over all its restarts, or None without a price."""
        return self._calls.spending(self.run_ids) if self.prices.has_price else None

    def allows(self, dollars: float) -> bool:
        return self.budget is None or self._calls.committed(self.run_ids) + dollars <= self.budget

    def most_cost(self, size: RequestSize, cap: int | None) -> float:
        most = self._habits.most_tokens(size, cap)
        return self.prices.cost(most.input, most.output) or 0.0

    def charge(self, tokens: TokenCounts) -> Charge:
        cost = self.prices.cost(tokens.input, tokens.output, tokens.cached) or 0.0
        return Charge(cost, input_tokens=tokens.input, output_tokens=tokens.output)

    def _prices_of(self, call: Call) -> Endpoint:
        if call.batch or not self._endpoint.has_price:
            return self._endpoint.in_batches
        return self._endpoint

    def price_earlier_calls(self) -> None:
        """Charge the calls that were made before the endpoint had a price."""
        if not self.prices.has_price or not self.prices.cost(1, 1):
            return
        costs = []
        for call in self._calls.unpriced(self.run_ids):
            tokens = token_counts(call.reply or "") or TokenCounts(call.input_tokens or 0, call.output_tokens or 0)
            costs.append((self._prices_of(call).cost(tokens.input, tokens.output, tokens.cached) or 0.0, call.id))
        self._calls.set_costs(costs)
        self.revise_uncounted_calls()

    def revise_uncounted_calls(self) -> None:
        """Raise what is set aside for calls without token counts to the most that they are now thought to cost."""
        with self._db.writing():
            costs = []
            for call in self._calls.uncounted(self.run_ids):
                body: RequestBody = json.loads(call.request)
                most = self._habits.most_tokens(RequestSize.of(body), cap_of(body))
                dollars = self._prices_of(call).cost(most.input, most.output) or 0.0
                if dollars > call.cost:
                    costs.append((dollars, call.id))
            self._calls.set_costs(costs)
