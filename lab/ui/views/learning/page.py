"""What the traces suggest, and what each suggestion would do to the suite."""

from lab.ui import markup, widgets
from lab.ui.address import Page
from lab.ui.views.learning import failures, shadows, upload
from lab.ui.views.tune.desk import open_desk
from lab.workflows import learning


def show() -> None:
    desk = open_desk(Page.LEARNING)
    if desk is None:
        return
    traces = learning.stored_traces(desk.bench.store, desk.catalog.name)
    if not traces:
        markup.note(
            "No traces for this catalog yet.",
            "Import what your agent tried in production. Repeated successes become suggestions, which change no "
            "ranking until you promote them.",
        )
        upload.show(desk, traces)
        return
    failed = len(learning.failures(traces))
    tabs = {
        "suggestions": "Suggestions",
        "failed": f"Failed attempts · {failed:,}",
        "traces": f"Traces · {len(traces):,}",
    }
    tab = widgets.tabs(tabs)
    {"suggestions": shadows.show, "failed": failures.show, "traces": upload.show}[tab](desk, traces)
