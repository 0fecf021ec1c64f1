import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from reviewer.llm.faults import Kind, fault_in_error, fault_in_reply
from tests.support import faults
from tests.support.server import Reply, agreeable, fault

SENT = ("max_tokens", "temperature")


@pytest.mark.parametrize(
    ("reply", "kind"),
    [
        (faults.gemini_limit(), Kind.RATE_LIMIT),
        (faults.gemini_limit(quota="GenerateRequestsPerDayPerProjectPerModel"), Kind.DAILY_LIMIT),
        (fault(429, "You exceeded your current quota.", code="insufficient_quota"), Kind.NO_CREDIT),
        (fault(429, "Request too large for m on tokens per min (TPM): Limit 30000."), Kind.TOO_LONG),
        (fault(400, "API key not valid. Please pass a valid API key."), Kind.BAD_KEY),
        (faults.moderation(), Kind.MODERATION),
        (fault(400, "The response was filtered.", code="content_filter"), Kind.MODERATION),
        (fault(403, "Not in your region."), Kind.FORBIDDEN),
        (faults.could_not_finish(), Kind.THINKING),
        (fault(400, "max_tokens must be less than or equal to 8192"), Kind.TOO_LONG),
        (fault(400, "This model's maximum context length is 4096 tokens; lower max_tokens."), Kind.TOO_LONG),
        (fault(400, "Unsupported parameter: 'max_tokens'."), Kind.PARAMETER),
        (fault(400, "m is not a multimodal model"), Kind.TEXT_ONLY),
        (fault(404, "No endpoints found that support image input"), Kind.TEXT_ONLY),
        (fault(500, "Context size has been exceeded."), Kind.CONTEXT_FULL),
        (Reply({"error": "Context size has been exceeded."}, 400), Kind.CONTEXT_FULL),
        (fault(500, "Input prompt is too big compared to KV size, or the KV cache is full"), Kind.CONTEXT_FULL),
        (fault(400, "request (9000 tokens) exceeds the available context size (8192 tokens)"), Kind.TOO_LONG),
        (fault(500, "failed to process image"), Kind.CONTEXT_FULL),
        (fault(500, "The system is overloaded."), Kind.SERVER_ERROR),
        (fault(400, "The system prompt does not allow for the context length."), Kind.TOO_LONG),
        (fault(504, "The upstream took too long."), Kind.SERVER_ERROR),
        (fault(422, "Something else."), Kind.OTHER),
    ],
)
def test_an_error_is_told_by_its_words_as_well_as_its_status(reply, kind):
    assert fault_in_error(reply.status, json.dumps(reply.body), SENT).kind is kind


@pytest.mark.parametrize("status", [400, 422, 500])
@pytest.mark.parametrize(
    "message",
    [
        "System role not supported",
        "Prompting with images is incompatible with system messages.",
        "Conversation roles must alternate user/assistant/user/assistant/...",
        "Only user and assistant roles are supported!",
        "Only user, assistant and tool roles are supported, got system",
        "Unsupported value: 'messages[0].role' does not support 'system' with this model.",
        "Developer instruction is not enabled for models/gemma-3-27b-it",
        "This model doesn't support system messages.",
        "role 'system' is not supported on this model",
        "A conversation must start with a user message.",
        'messages: roles must alternate between "user" and "assistant"',
    ],
)
def test_a_refusal_of_the_system_role_is_known_in_many_wordings(status, message):
    assert fault_in_error(status, json.dumps({"error": {"message": message}}), SENT).kind is Kind.SYSTEM_ROLE


@pytest.mark.parametrize(
    ("message", "limit"),
    [
        ("At most 1 image(s) may be provided in one request.", 1),
        ("Too many images in request: 6, maximum allowed: 5", 5),
        ("This model supports up to 3 images", 3),
        ("this model only supports one image while more than one image requested", 1),
        ("Too many images provided.", None),
    ],
)
def test_a_limit_on_pictures_is_read_from_the_error(message, limit):
    found = fault_in_error(400, json.dumps({"error": {"message": message}}))
    assert (found.kind, found.limit) == (Kind.TOO_MANY_PICTURES, limit)


@pytest.mark.parametrize(
    ("reply", "seconds"),
    [(faults.gemini_limit("37s"), 37), (fault(429, "Please try again in 250ms."), 0.25), (fault(429, "Slow."), None)],
)
def test_a_delay_is_read_from_the_body(reply, seconds):
    assert fault_in_error(429, json.dumps(reply.body)).wait == seconds


@pytest.mark.parametrize(
    ("reply", "kind"),
    [
        (faults.error_with_200(402, "Insufficient credits"), Kind.NO_CREDIT),
        (faults.error_with_200("server_error", "Provider returned error"), Kind.SERVER_ERROR),
        (Reply({"choices": [{"error": {"code": 429, "message": "Busy"}, "finish_reason": "error"}]}), Kind.RATE_LIMIT),
        (Reply({"error": "Model unloaded"}), Kind.SERVER_ERROR),
    ],
)
def test_an_error_can_come_with_http_200(reply, kind):
    assert fault_in_reply(json.dumps(reply.body)).kind is kind


def test_a_reply_that_speaks_of_errors_is_none():
    reply = agreeable({"messages": [{"content": "You are the error juror"}]})
    assert fault_in_reply(json.dumps(reply.body | {"error": None})) is None


JSON = st.recursive(
    st.none() | st.integers() | st.text(max_size=8),
    lambda inner: (
        st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["error", "choices", "code", "message"]), inner)
    ),
)


@given(JSON)
def test_any_body_gives_a_fault_that_fits_on_a_line(body):
    for found in filter(None, (fault_in_error(400, json.dumps(body)), fault_in_reply(json.dumps(body)))):
        assert "\n" not in found.words
        assert len(found.words) < 400
