"""Keeping apart two servers on one host that serve different models under the same name."""

from urllib.parse import urlsplit

from reviewer.llm.endpoint import Endpoint
from reviewer.store.project import Project
from reviewer.store.tables import meta


def _address(url: str) -> str:
    """Return what tells a server from others on its host: its port and its path, as in `8001/tuned`."""
    parts = urlsplit(url)
    return f"{parts.port or ''}{parts.path.removesuffix('/v1')}".strip("/") or parts.scheme


def _known_urls(project: Project, endpoint: Endpoint) -> list[str]:
    """Return the URLs under which the project knows the server without a name on the endpoint's host."""
    return project.meta.get(meta.addresses_of(endpoint.host, endpoint.model)) or []


def first_address(project: Project, endpoint: Endpoint) -> str:
    return _address(_known_urls(project, endpoint)[0])


def told_apart(project: Project, endpoint: Endpoint) -> Endpoint:
    """Return the endpoint as a project knows it. A host's first server has no name, and a later one has its address.

    A first server that has moved to another port goes on with its runs if it is given its old address as its name.
    """
    first = set(map(_address, _known_urls(project, endpoint)))
    name = endpoint.server_name or _address(endpoint.base_url)
    if not first:
        return endpoint
    return endpoint.model_copy(update={"server_name": None if name in first else name})


def claim_address(project: Project, endpoint: Endpoint) -> bool:
    """Make the endpoint its host's first server, if there is none yet. Returns whether it did."""
    with project.db.writing():
        if endpoint.server_name or _known_urls(project, endpoint):
            return False
        project.meta.set(meta.addresses_of(endpoint.host, endpoint.model), [endpoint.base_url])
    return True


def release_address(project: Project, endpoint: Endpoint) -> None:
    """Withdraw a claim that led to no reply, as a mistyped port does."""
    project.meta.set(meta.addresses_of(endpoint.host, endpoint.model), [])
