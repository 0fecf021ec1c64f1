"""The options that choose an engine, and say how its run is to go."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, get_args

import click

from reviewer.cli.options import PATH, Number, group
from reviewer.core.run import FinderName, FinderSettings
from reviewer.engines.runs.choice import Preset, RunOptions

if TYPE_CHECKING:
    from reviewer.llm.endpoint import Endpoint

engine = click.option(
    "--engine", metavar="NAME", help="By default `geometry`, or with a model `model`: the papers' jury or agent."
)
prompts = click.option(
    "--prompts", type=PATH, metavar="DIR", help="Your own templates, in place of those of the same name."
)
preset = click.option(
    "--preset", type=click.Choice(get_args(Preset)), default="default", help="`paper` keeps to the original agent."
)
no_agent = click.option("--no-agent", is_flag=True, help="The paper's baseline: the whole sentence goes to the finder.")


@group(
    "endpoint",
    click.option("--model", metavar="NAME", help="A model to use in place of the geometry engine."),
    click.option("--base-url", metavar="URL", help="Its OpenAI-compatible server; by default OpenAI's."),
    click.option("--endpoint", metavar="NAME", help="A named endpoint from the configuration file."),
    click.option(
        "--price", type=Number(0), nargs=2, metavar="IN OUT", help="Dollars for a million input and output tokens."
    ),
    click.option("--cached-price", type=Number(0), metavar="IN", help="The same for input in the provider's cache."),
    click.option("--batch-price", type=Number(0), nargs=2, metavar="IN OUT", help="The same with --batch."),
    click.option("--batch-tokens", type=int, metavar="N", help="The most input tokens that the Batch API will queue."),
    click.option("--server-name", metavar="NAME", help="Servers on one host that have the same name count as one."),
    click.option("--timeout", type=float, metavar="SECONDS", help="The longest that a call may take (180)."),
    click.option("--concurrency", type=int, metavar="N", help="Calls at once (8)."),
    click.option("--max-tokens", type=int, metavar="N", help="The longest reply (1500)."),
    click.option("--max-images", type=int, metavar="N", help="The most pictures in one request (8)."),
    click.option("--no-pictures", is_flag=True, help="For a model that takes only text."),
    click.option("--temperature", type=float, help="By default the server's own."),
)
def model(
    *,
    model: str | None,
    base_url: str | None,
    endpoint: str | None,
    price: tuple[float, float] | None,
    batch_price: tuple[float, float] | None,
    max_images: int | None,
    no_pictures: bool,
    cached_price: float | None,
    batch_tokens: int | None,
    server_name: str | None,
    timeout: float | None,
    concurrency: int | None,
    max_tokens: int | None,
    temperature: float | None,
) -> Endpoint | None:
    if model is None and base_url is None and endpoint is None:
        return None
    from reviewer.llm.endpoint import resolve_endpoint

    input_price, output_price = price or (None, None)
    batch_input_price, batch_output_price = batch_price or (None, None)
    return resolve_endpoint(
        endpoint,
        model=model,
        base_url=base_url,
        input_price=input_price,
        output_price=output_price,
        batch_input_price=batch_input_price,
        batch_output_price=batch_output_price,
        max_images=0 if no_pictures else max_images,
        cached_price=cached_price,
        batch_tokens=batch_tokens,
        server_name=server_name,
        timeout=timeout,
        concurrency=concurrency,
        max_tokens=max_tokens,
        temperature=temperature,
    )


@group(
    "finder",
    click.option("--finder", type=click.Choice(get_args(FinderName)), default="objects", show_default=True),
    click.option("--proposals", type=PATH, metavar="DIR", help="Object tables or mask folders from a detector."),
    click.option(
        "--classes",
        metavar="nyu40|TSV",
        help="How mask folders number classes: nyu40, or ScanNet's label map for ScanNet200.",
    ),
    click.option("--features", type=PATH, metavar="DIR", help="OpenScene or LERF files."),
    click.option("--encoder", metavar="NAME", help="The image-text model that the features belong to."),
)
def finder(
    *, finder: FinderName, proposals: Path | None, classes: str | None, features: Path | None, encoder: str | None
) -> FinderSettings:
    if finder == "objects" and (proposals or features):
        raise click.UsageError("--proposals and --features need the --finder that reads them.")
    folder = proposals if finder == "proposals" else features
    return FinderSettings(finder, folder=str(folder.resolve()) if folder else None, encoder=encoder, classes=classes)


@dataclass(frozen=True)
class RunMode:
    """Whether a run is carried out, and how, or is only estimated."""

    options: RunOptions
    is_dry: bool
    requests_folder: Path | None
    waits: bool  # for the Batch API


@group(
    "mode",
    click.option(
        "--dry-run", is_flag=True, help="Say what would be sent and what it would cost. Nothing is sent or stored."
    ),
    click.option(
        "--requests", type=PATH, metavar="DIR", help="A dry run that also writes requests here, with their pictures."
    ),
    click.option(
        "--budget", type=Number(0), metavar="USD", help="A hard cap on what the run may cost, over all restarts."
    ),
    click.option("--no-budget", is_flag=True, help="Start a run of more than 2,000 paid calls without a cap."),
    click.option("--batch", type=PATH, metavar="DIR", help="Work in stages of batch files in this folder."),
    click.option(
        "--submit", is_flag=True, help="With --batch: send the files to the Batch API and fetch their results."
    ),
    click.option("--wait", is_flag=True, help="With --submit: stay until every stage is done."),
    click.option(
        "--again", is_flag=True, help="Also redo samples that the run has done. Stored replies are still used."
    ),
    click.option(
        "--as-imported", is_flag=True, help="Give a model the edited samples as they were, so that it can be measured."
    ),
)
def run_mode(
    *,
    dry_run: bool,
    requests: Path | None,
    budget: float | None,
    no_budget: bool,
    batch: Path | None,
    submit: bool,
    wait: bool,
    again: bool,
    as_imported: bool,
) -> RunMode:
    if wait and not submit:
        raise click.UsageError("--wait needs --submit.")
    options = RunOptions(
        budget=budget,
        no_budget=no_budget,
        again=again,
        as_imported=as_imported,
        batch_folder=batch,
        submit=submit,
    )
    return RunMode(options, is_dry=dry_run or requests is not None, requests_folder=requests, waits=wait)
