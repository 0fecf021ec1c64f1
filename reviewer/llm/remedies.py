"""What a user can do about each kind of fault."""

from reviewer.llm.endpoint import Endpoint
from reviewer.llm.faults import Fault, Kind

# What has happened, where the server's words may not say it.
_MEANINGS = {
    Kind.BAD_KEY: "{host} refused the key",
    Kind.FORBIDDEN: "{host} refused the key",
    Kind.NO_CREDIT: "the account at {host} has no quota left",
    Kind.DAILY_LIMIT: "the account at {host} has reached its limit for the day",
    Kind.NO_SUCH_MODEL: "{base_url} does not serve {model!r}",
    Kind.TEXT_ONLY: "{model} takes no pictures",
}

_REMEDIES = {
    Kind.BAD_KEY: "Set {key_env} to a valid one",
    Kind.FORBIDDEN: "Set {key_env} to one that may use this model",
    Kind.NO_CREDIT: "Add credit, then run again",
    Kind.DAILY_LIMIT: "Run again tomorrow",
    Kind.NO_SUCH_MODEL: "Check --model, and that --base-url ends in /v1",
    Kind.TEXT_ONLY: "Add --no-pictures, which sets max_images to 0",
    Kind.RATE_LIMIT: "Lower --concurrency, or run again later",
    Kind.SERVER_ERROR: "Look at the server's log or status page, then run again",
    Kind.TIMEOUT: "Raise --timeout, or lower --concurrency",
    Kind.UNREACHABLE: "Check the URL and that the server is running, then run again",
    Kind.TOO_MANY_PICTURES: "Lower max_images (--max-images)",
    Kind.THINKING: "Raise max_tokens (--max-tokens), or choose a model that thinks less",
    Kind.TOO_LONG: "Raise the server's context size, or lower --max-tokens or --max-images",
    Kind.QUEUE_FULL: "Wait for the account's other batches to end, then run again",
    Kind.MODERATION: "If the pictures are the cause, add --no-pictures; otherwise use another provider",
    Kind.PROMPT_CUT: "Raise its context size (num_ctx, in Ollama)",
    Kind.UNUSABLE: "Choose a stronger --model, or a server that enforces a JSON schema",
}
_FOR_OTHERS = "Check --model, --base-url and the endpoint's other settings"
_FOR_A_SERVER_WITHOUT_A_VARIABLE = (
    "OPENAI_API_KEY goes only to OpenAI, or to the server that OPENAI_BASE_URL names. For this one, name a variable "
    "as key_env in endpoints.toml and use --endpoint, or save its key under Run > Endpoints"
)
_FOR_AZURE_NOT_FOUND = (
    "With api_version set, base_url is the resource's own address, with no /openai or /v1 after it, "
    "and model is the name of the deployment"
)


def _remedy(kind: Kind, endpoint: Endpoint) -> str:
    if kind is Kind.NO_SUCH_MODEL and endpoint.api_version:
        return _FOR_AZURE_NOT_FOUND
    if kind in (Kind.BAD_KEY, Kind.FORBIDDEN) and not endpoint.key_variable:
        return _FOR_A_SERVER_WITHOUT_A_VARIABLE
    return _REMEDIES.get(kind, _FOR_OTHERS).format(key_env=endpoint.key_variable)


def explained(fault: Fault, endpoint: Endpoint) -> str:
    """The server's words, and the setting that mends it. It has no full stop, so that it can end a sentence."""
    what = fault.words
    if meaning := _MEANINGS.get(fault.kind):
        names = {"host": endpoint.host, "base_url": endpoint.base_url, "model": endpoint.model}
        what = f"{meaning.format_map(names)} ({fault.words})"
    return f"{what}. {_remedy(fault.kind, endpoint)}"
