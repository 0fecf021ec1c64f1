"""What is learned of a server from its replies and its errors, and how later requests allow for it."""

from collections.abc import Callable
from dataclasses import replace

from reviewer.llm.endpoint import Endpoint
from reviewer.llm.faults import Fault, Kind
from reviewer.llm.replies import TokenCounts
from reviewer.llm.request import SCHEMA, SYSTEM_ROLE, RequestBody, RequestSize, cap_of
from reviewer.store.project import Project
from reviewer.store.tables import meta
from reviewer.store.tables.meta import EndpointHabits

_EXCESS_MARGIN = 1.2  # on top of a count that has passed the bound
_REPLY_MARGIN = 3  # times the longest reply, where no cap holds it
_CAP_GROWTH = 4
_LEAST_THINKING = 500  # tokens; a smaller allowance is not worth another try

_SMALLEST_CONTEXT = 2048  # tokens
_CUT_SHORTFALL = 0.9  # a prompt that was cut counts less than this share of what it should
_ROUND_NUMBERS = (500, 512)  # half a context's size is a multiple of one of these


def _kind_of(size: RequestSize) -> int:
    """Return 0 for a request without pictures and 1 for one with them. Their counts are kept apart."""
    return 1 if size.pictures else 0


def _is_a_cut_length(tokens: int) -> bool:
    """Recognise the lengths to which Ollama silently cuts a prompt: its context size, or half of that plus two."""
    if tokens >= _SMALLEST_CONTEXT and tokens.bit_count() == 1:
        return True
    half = tokens - 2
    return 2 * half >= _SMALLEST_CONTEXT and any(half % unit == 0 for unit in _ROUND_NUMBERS)


class Habits:
    """What is known of a server's limits and token counts. It is kept in the project, so all processes share it."""

    def __init__(self, project: Project, endpoint: Endpoint) -> None:
        self._project = project
        self._endpoint = endpoint
        self._entry = meta.habits_of(endpoint.base_url, endpoint.model)

    def now(self) -> EndpointHabits:
        return self._project.meta.get(self._entry) or EndpointHabits()

    def _change(self, changed: Callable[[EndpointHabits], EndpointHabits]) -> None:
        with self._project.db.writing():
            self._project.meta.set(self._entry, changed(self.now()))

    @property
    def most_pictures(self) -> int:
        allowed = self._endpoint.max_images
        return self.now().most_pictures.get(allowed, allowed)

    @property
    def batch_tokens(self) -> int | None:
        allowed = self._endpoint.batch_tokens
        return self.now().batch_tokens.get(allowed or 0, allowed)

    def thinking(self, habits: EndpointHabits) -> int:
        """Return the tokens to add to the cap on a reply, for a model that thinks."""
        return min(habits.thinking, self._endpoint.thinking_allowed)

    def has_counted(self, size: RequestSize) -> bool:
        """Return whether the server has replied to a request of this kind."""
        return self.now().least_share[_kind_of(size)] is not None

    def most_tokens(self, size: RequestSize, cap: int | None) -> TokenCounts:
        """Return the most tokens that a request could be charged for."""
        habits = self.now()
        return TokenCounts(
            input=round(size.bound(self._endpoint) * habits.excess[_kind_of(size)]),
            output=max(cap or self._endpoint.max_tokens, _REPLY_MARGIN * habits.longest_reply),
        )

    def was_cut(self, size: RequestSize, input_tokens: int) -> bool:
        """Return whether the server cut the prompt, which only its token count shows."""
        if not _is_a_cut_length(input_tokens):
            return False
        share = self.now().least_share[_kind_of(size)]
        expected = size.likely(self._endpoint) * (1 if share is None else share)
        return input_tokens < _CUT_SHORTFALL * max(size.text_tokens, expected)

    def learn_counts(self, size: RequestSize, cap: int | None, tokens: TokenCounts | None) -> bool:
        """Learn from a reply's token counts. Returns whether requests could cost more than was thought."""
        before = self.now()
        kind = _kind_of(size)
        excess = list(before.excess)
        shares = list(before.least_share)
        longest_reply = before.longest_reply
        share = 1.0
        if tokens:
            over_the_bound = tokens.input / size.bound(self._endpoint)
            if over_the_bound > excess[kind]:
                excess[kind] = round(_EXCESS_MARGIN * over_the_bound, 2)
            if tokens.hides_thinking or tokens.output > (cap or 0):
                longest_reply = max(longest_reply, tokens.output)
            if not _is_a_cut_length(tokens.input):
                share = round(tokens.input / max(1, size.likely(self._endpoint)), 2)
        least = shares[kind]
        shares[kind] = min(share, 1.0 if least is None else least)
        self._change(lambda habits: replace(habits, excess=excess, least_share=shares, longest_reply=longest_reply))
        return excess != before.excess or longest_reply != before.longest_reply

    def adapt_to(self, fault: Fault, sent: RequestBody) -> bool:
        """Learn from a fault. Returns whether the request would now be written differently."""
        if fault.parameter:
            return self.leave_out(fault.parameter)
        if fault.kind is Kind.SYSTEM_ROLE and sent["messages"][0]["role"] == "system":
            return self.leave_out(SYSTEM_ROLE)
        if fault.kind is Kind.WHITESPACE:
            return self.leave_out(SCHEMA)
        if fault.kind is Kind.TOO_MANY_PICTURES:
            return self._send_fewer_pictures(RequestSize.of(sent).pictures, fault.limit)
        added = (cap_of(sent) or 0) - self._endpoint.max_tokens
        if fault.kind is Kind.THINKING and added >= 0:
            return self._raise_cap(added)
        if fault.kind is Kind.TOO_LONG and added > 0:
            return self._lower_cap(added)
        return False

    def leave_out(self, part: str) -> bool:
        """Write later requests without a parameter, or without the system role."""
        self._change(lambda habits: replace(habits, rejected=list(dict.fromkeys([*habits.rejected, part]))))
        return True

    def _send_fewer_pictures(self, sent: int, limit: int | None) -> bool:
        fewer = min(sent // 2 if limit is None else limit, self.most_pictures)
        if not 0 < fewer < sent:
            return False
        learned = {self._endpoint.max_images: fewer}
        self._change(lambda habits: replace(habits, most_pictures=habits.most_pictures | learned))
        return True

    def _raise_cap(self, added: int) -> bool:
        nominal = self._endpoint.max_tokens

        def raised(habits: EndpointHabits) -> EndpointHabits:
            wanted = min(_CAP_GROWTH * (nominal + added) - nominal, self._endpoint.thinking_allowed)
            if habits.most_thinking is not None:
                wanted = min(wanted, habits.most_thinking)
            return replace(habits, thinking=max(habits.thinking, wanted))

        self._change(raised)
        return self.thinking(self.now()) > added

    def _lower_cap(self, added: int) -> bool:
        """Lower a raised cap on replies that the server has refused."""
        half = added // 2 if added >= 2 * _LEAST_THINKING else 0

        def lowered(habits: EndpointHabits) -> EndpointHabits:
            thinking = min(habits.thinking, half)
            return replace(habits, thinking=thinking, most_thinking=thinking)

        self._change(lowered)
        return True

    def limit_batches(self, tokens: int) -> None:
        learned = {self._endpoint.batch_tokens or 0: tokens}
        self._change(lambda habits: replace(habits, batch_tokens=habits.batch_tokens | learned))
