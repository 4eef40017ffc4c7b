"""A reviewer in Chromium, who times how long each page takes."""

import time

from playwright.async_api import Browser, Page

# Each page's title and path.
PAGES = {
    "Overview": "",
    "Compare": "compare",
    "Cases": "cases",
    "Tune": "tune",
    "Learning": "learning",
    "Trimming": "trimming",
    "Sign-off": "signoff",
    "Suites and catalog": "inputs",
}
_PATIENCE = 300_000  # ms
_IS_READY = """title => {
    const all = selector => [...document.querySelectorAll(selector)].filter(found => found.checkVisibility());
    return document.querySelector("[data-testid=stApp]")?.dataset.testScriptState === "notRunning"
        && all("h1").some(heading => heading.textContent === title)
        && !all("[data-testid=stSkeleton], [data-stale=true]").length
        && all("[data-testid=stPlotlyChart]").every(chart => chart.querySelector(".main-svg .plot, .main-svg .trace"))
        && all("[data-testid=stDataFrame]").every(grid => grid.querySelector("canvas"));
}"""


class Visitor:
    def __init__(self, page: Page, url: str) -> None:
        self.page, self.url, self.title = page, url, ""

    @classmethod
    async def of(cls, browser: Browser, url: str) -> "Visitor":
        context = await browser.new_context(viewport={"width": 1440, "height": 900}, reduced_motion="reduce")
        context.set_default_timeout(_PATIENCE)
        return cls(await context.new_page(), url)

    async def follow_link(self, title: str, query: str = "") -> float:
        """Loads the whole app anew, as a link from a colleague does."""
        started = time.perf_counter()
        await self.page.goto(f"{self.url}/{PAGES[title]}{query}", wait_until="commit")
        return await self._ready(title) - started

    async def turn_to(self, title: str) -> float:
        """By the top bar."""
        link = await self.page.locator("[data-testid=stTopNavLink]:visible", has_text=title).element_handle()
        started = time.perf_counter()
        await link.evaluate("link => link.click()")
        return await self._ready(title) - started

    async def slow_work(self) -> float:
        """How much longer it takes until no part of the page shows a progress bar."""
        started = ended = time.perf_counter()
        while await self.page.get_by_test_id("stProgress").count():
            await self.page.get_by_test_id("stProgress").first.wait_for(state="detached")
            ended = await self._ready(self.title)
        return ended - started

    async def rest(self) -> None:
        """So that what is left of one page's work does not count against the next."""
        await self.page.wait_for_timeout(300)

    async def run_the_suite(self, times: int) -> None:
        for number in range(1, times + 1):
            await self.page.get_by_role("button", name="Run the suite").click()
            await self.page.get_by_text(f"The run #{number} ").wait_for()

    async def _ready(self, title: str) -> float:
        """Once the script has ended, and every chart and table is drawn."""
        await self.page.wait_for_function(_IS_READY, arg=title, polling=20)
        ready, self.title = time.perf_counter(), title
        if faults := await self.page.locator("[role=alert], [data-testid=stException]").all_inner_texts():
            raise SystemExit(f"The page {title} shows an error: {faults[0]}")
        return ready
