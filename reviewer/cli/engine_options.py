"""The options that choose an engine and control its run."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, get_args

import click
import cloup

from reviewer.cli.options import PATH, Number, combine
from reviewer.core.choices import Preset
from reviewer.core.results.run import FinderName, FinderSettings

if TYPE_CHECKING:
    from reviewer.engines.runs.choice import RunOptions
    from reviewer.llm.endpoint import Endpoint

engine = click.option(
    "--engine", metavar="NAME", help="By default `geometry`; with a model, `model` (the papers' jury or agent)."
)
prompts = click.option(
    "--prompts", type=PATH, metavar="DIR", help="Templates that replace the shipped ones of the same name."
)
preset = click.option(
    "--preset", type=click.Choice(get_args(Preset)), default="default", help="`paper` keeps to the original agent."
)
no_agent = click.option("--no-agent", is_flag=True, help="The paper's baseline: send the whole sentence to the finder.")


@combine(
    "endpoint",
    cloup.option_group(
        "Model",
        click.option("--model", metavar="NAME", help="The model to ask."),
        click.option("--base-url", metavar="URL", help="Its OpenAI-compatible server; by default OpenAI's."),
        click.option("--endpoint", metavar="NAME", help="A named endpoint from endpoints.toml."),
        click.option("--no-pictures", is_flag=True, help="Send only text."),
    ),
    cloup.option_group(
        "Prices",
        "In dollars for a million tokens.",
        click.option("--price", type=Number(0), nargs=2, metavar="IN OUT", help="Input and output."),
        click.option("--cached-price", type=Number(0), metavar="IN", help="Input that the provider has cached."),
        click.option("--batch-price", type=Number(0), nargs=2, metavar="IN OUT", help="Input and output in batches."),
    ),
    cloup.option_group(
        "Server settings",
        click.option("--concurrency", type=int, metavar="N", help="Calls at once (8)."),
        click.option("--timeout", type=float, metavar="SECONDS", help="The longest that a call may take (180)."),
        click.option("--max-tokens", type=int, metavar="N", help="The longest reply (1500)."),
        click.option("--max-images", type=int, metavar="N", help="The most pictures in one request (8)."),
        click.option("--temperature", type=float, help="By default the server's own."),
        click.option(
            "--batch-tokens", type=int, metavar="N", help="The most input tokens that the Batch API will queue."
        ),
        click.option(
            "--server-name", metavar="NAME", help="Servers on one host share their runs if they have the same name."
        ),
    ),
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


@combine(
    "finder",
    cloup.option_group(
        "Finder",
        click.option(
            "--finder",
            type=click.Choice(get_args(FinderName)),
            default="objects",
            show_default=True,
            help="What turns a phrase into boxes.",
        ),
        click.option("--proposals", type=PATH, metavar="DIR", help="Object tables or mask folders from a detector."),
        click.option(
            "--classes",
            metavar="nyu40|TSV",
            help="How mask folders number classes: nyu40, or ScanNet's label map for ScanNet200.",
        ),
        click.option("--features", type=PATH, metavar="DIR", help="OpenScene or LERF files."),
        click.option("--encoder", metavar="NAME", help="The image-text model that made the features."),
    ),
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
    """The options of a run, and whether it is only a dry run."""

    options: RunOptions
    is_dry: bool
    requests_folder: Path | None
    waits: bool  # for the Batch API


@combine(
    "mode",
    cloup.option_group(
        "Cost",
        click.option(
            "--dry-run", is_flag=True, help="Estimate the requests and their cost. Nothing is sent or stored."
        ),
        click.option(
            "--requests", type=PATH, metavar="DIR", help="Do a dry run, and write its requests and pictures here."
        ),
        click.option(
            "--budget", type=Number(0), metavar="USD", help="A hard cap on the run's cost, over all restarts."
        ),
        click.option("--no-budget", is_flag=True, help="Allow more than 2,000 paid calls without a cap."),
    ),
    cloup.option_group(
        "Batches",
        click.option(
            "--batch", type=PATH, metavar="DIR", help="Write requests as batch files here, and read their results."
        ),
        click.option("--submit", is_flag=True, help="With --batch: exchange the files with the Batch API."),
        click.option("--wait", is_flag=True, help="With --submit: wait until every stage is done."),
    ),
    cloup.option_group(
        "Repeating a run",
        click.option("--again", is_flag=True, help="Also redo finished samples. Stored replies are reused."),
        click.option(
            "--as-imported", is_flag=True, help="Send edited samples as they were imported, to measure the model."
        ),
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
    from reviewer.engines.runs.choice import RunOptions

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
