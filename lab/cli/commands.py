"""The commands. Each imports its work only when it runs, so that `--help` answers at once."""

from typing import Annotated

import typer
from typer import Argument, Option

import lab
from lab.cli import BAD_INPUT, changes, exchange, options, own_stack, release, trimming, tuning
from lab.cli.options import example
from lab.model.suite import DEFAULT_TOP_K
from lab.retrieval.engine import DEFAULT_ENGINE

app = typer.Typer(
    help="Measure, explain and compare how an agent's retriever picks its tools.",
    epilog=example("serve --demo", "run suite.jsonl --catalog openapi.yaml"),
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)


@app.callback(invoke_without_command=True)
def _root(
    context: typer.Context, version: Annotated[bool, Option("--version", help="Print the lab's version.")] = False
) -> None:
    if version:
        print(lab.__version__)
        raise typer.Exit
    if command := context.invoked_subcommand:
        from lab.cli.defaults import defaults_for

        context.default_map = {command: defaults_for(command)}


@app.command(epilog=example("serve --demo --port 8600"))
def serve(
    demo: Annotated[bool, Option("--demo", help="Run the demo's suites into the store first.")] = False,
    port: Annotated[int, Option(min=1, max=65535, metavar="N", help="The port to listen on.")] = 8501,
    host: Annotated[
        str, Option(metavar="ADDRESS", help="Beyond loopback the dashboard is read-only, unless it has a login.")
    ] = "127.0.0.1",
    allowed_host: Annotated[
        list[str] | None, Option(metavar="NAME", help="A name that browsers reach it by. Repeat for more.")
    ] = None,
    read_only: Annotated[bool, Option("--read-only", help="Refuse every write, whoever asks.")] = False,
    profile: Annotated[
        str | None, Option(metavar="FILE", help="A profile's file, to be read from and written to as it is tuned.")
    ] = None,
    engine: Annotated[
        list[str] | None,
        Option(metavar="[NAME=]WHAT", help="Offer this module:function, URL or graph-tool-call:FILE too. Repeatable."),
    ] = None,
    store: options.Store = None,
) -> None:
    """Open the dashboard."""
    from lab.cli.server import Listening, serve_dashboard

    serve_dashboard(
        store,
        Listening(host, port, tuple(allowed_host or ())),
        demo=demo,
        read_only=read_only,
        profile=profile,
        engines=engine or (),
    )


@app.command(epilog=example("catalog openapi.yaml mcp-tools.json --profile profile.toml"))
def catalog(
    files: Annotated[list[str], Argument(metavar="FILE...", help="API specs or tool lists.")],
    profile: options.Profile = None,
    as_json: options.Json = False,
) -> None:
    """List a catalog's tools, their metadata and faults."""
    from lab.cli import documents, output, tables

    report = lab.inspect_catalog(files, profile=profile)
    output.warn(report.warnings)
    output.show(report, documents.catalog if as_json else tables.catalog)


@app.command(epilog=example('search "which parcels are late" --catalog openapi.yaml'))
def search(
    query: Annotated[str, Argument(metavar="QUERY", help="What the user asks for.")],
    catalogs: options.Catalogs,
    profile: options.Profile = None,
    engine: options.AnyEngine = DEFAULT_ENGINE,
    embedding_model: options.EmbeddingModel = None,
    top_k: Annotated[int, Option(metavar="K", help="The most candidates.")] = DEFAULT_TOP_K,
    llm_target: Annotated[str | None, Option(metavar="NAME", help="A model's choice, for the selector.")] = None,
    as_json: options.Json = False,
) -> None:
    """Rank the tools for one query, signal by signal."""
    from lab.cli import documents, output, tables

    with output.progress_of_steps() as on_step:
        result = lab.search(
            query,
            catalogs,
            profile=profile,
            engine=engine,
            embedding_model=embedding_model,
            top_k=top_k,
            llm_target=llm_target,
            on_step=on_step,
        )
    output.warn(result.warnings)
    output.show(result, documents.search if as_json else tables.search)


@app.command(epilog=example('plan "show the invoice" --catalog openapi.yaml --target getInvoice --entity invoiceId=77'))
def plan(
    query: Annotated[str, Argument(metavar="QUERY", help="What the user asks for.")],
    catalogs: options.Catalogs,
    target: Annotated[str | None, Option(metavar="NAME", help="The tool to reach. Default: the selected one.")] = None,
    entity: Annotated[
        list[str] | None, Option(metavar="KEY=VALUE", help="A value that is known. Repeat for more.")
    ] = None,
    profile: options.Profile = None,
    engine: options.AnyEngine = DEFAULT_ENGINE,
    embedding_model: options.EmbeddingModel = None,
    as_json: options.Json = False,
) -> None:
    """Find the calls that give a tool its inputs."""
    from lab.cli import documents, output, tables

    entities = options.parse_entities(entity or [])
    with output.progress_of_steps() as on_step:
        result = lab.plan(
            query,
            catalogs,
            target=target,
            entities=entities,
            profile=profile,
            engine=engine,
            embedding_model=embedding_model,
            on_step=on_step,
        )
    output.warn(result.warnings)
    output.show(result, documents.plan if as_json else tables.plan)


@app.command(epilog=example("run suite.jsonl --catalog openapi.yaml --profile profile.toml --label aliases"))
def run(
    suite: options.Suite,
    catalogs: options.Catalogs,
    profile: options.Profile = None,
    engine: options.AnyEngine = DEFAULT_ENGINE,
    embedding_model: options.EmbeddingModel = None,
    top_k: options.SuiteTopK = None,
    label: options.Label = None,
    suite_name: options.SuiteName = None,
    allow_unknown_targets: options.AllowUnknownTargets = False,
    base_url: options.BaseUrl = None,
    target: options.Target = None,
    allow_mutations: options.AllowMutations = False,
    model: options.Model = None,
    store: options.Store = None,
    as_json: options.Json = False,
) -> None:
    """Run a suite and store the run."""
    from lab.cli import documents, output, tables

    with output.progress_of_run() as (on_progress, on_step):
        stored = lab.run_suite(
            suite,
            catalogs,
            profile=profile,
            engine=engine,
            embedding_model=embedding_model,
            top_k=top_k,
            label=label,
            suite_name=suite_name,
            allow_unknown_targets=allow_unknown_targets,
            base_url=base_url,
            target=target,
            allow_mutations=allow_mutations,
            model=model,
            store=store,
            on_progress=on_progress,
            on_step=on_step,
        )
    output.warn(stored.warnings)
    output.show(stored, documents.run if as_json else tables.run)


@app.command(epilog=example("runs --suite shop-floor"))
def runs(
    suite: Annotated[str | None, Option(metavar="NAME", help="Only this suite's runs.")] = None,
    store: options.Store = None,
    as_json: options.Json = False,
) -> None:
    """List the stored runs, the oldest first."""
    from lab.cli import documents, output, tables

    output.show(lab.list_runs(suite=suite, store=store), documents.runs if as_json else tables.runs)


@app.command(epilog=example("show aliases", "show aliases --case late-parcels"))
def show(
    run: options.Run,
    case: Annotated[str | None, Option(metavar="ID", help="Only this case, with its candidates.")] = None,
    store: options.Store = None,
    as_json: options.Json = False,
) -> None:
    """Show a run's metrics and explain its misses."""
    from lab.cli import documents, output, tables

    report = lab.show_run(run, case=case, store=store)
    output.show(report, documents.report if as_json else tables.case if case else tables.report)


@app.command(epilog=example("compare baseline aliases"))
def compare(
    baseline: Annotated[str, Argument(metavar="BASELINE", help="A run's id or unique label.")],
    runs: Annotated[list[str], Argument(metavar="RUN...", help="The runs to hold against it.")],
    allow_catalog_change: options.AllowCatalogChange = False,
    store: options.Store = None,
    as_json: options.Json = False,
) -> None:
    """Show what runs fixed and broke against a baseline."""
    from lab.cli import documents, output, tables

    comparison = lab.compare_runs(baseline, *runs, allow_catalog_change=allow_catalog_change, store=store)
    output.show(comparison, documents.comparison if as_json else tables.comparison)
    if not comparison.comparable:
        output.tell("Error", f"The runs are not comparable. {' '.join(comparison.differences)} {comparison.remedy}")
        raise typer.Exit(BAD_INPUT)


app.add_typer(own_stack.app)
app.add_typer(tuning.app)
app.add_typer(trimming.app)
app.add_typer(release.app)
app.add_typer(exchange.app)
app.add_typer(changes.app)
