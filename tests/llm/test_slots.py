import threading
from contextlib import ExitStack

from reviewer.llm.slots import REPLIES_BEFORE_MORE, Slots


def takes_one_more(slots, held, within=30):
    has_entered = threading.Event()

    def enter():
        with slots.taken():
            has_entered.set()

    thread = threading.Thread(target=enter)
    with ExitStack() as stack:
        for _ in range(held):
            stack.enter_context(slots.taken())
        thread.start()
        was_let_in = has_entered.wait(within)
    thread.join()
    return was_let_in


def test_calls_that_overflow_together_halve_the_slots_once_and_replies_bring_them_back():
    slots = Slots(4)
    with ExitStack() as stack:
        for slot in [stack.enter_context(slots.taken()) for _ in range(4)]:
            slots.overflowed(slot)
    assert takes_one_more(slots, held=1)
    assert not takes_one_more(slots, held=2, within=0.3)
    for _ in range(5 * REPLIES_BEFORE_MORE):
        slots.answered()
    assert takes_one_more(slots, held=3)
    assert not takes_one_more(slots, held=4, within=0.3)
