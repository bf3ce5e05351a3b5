"""The report as Firefox lays it out, on a phone and on a desk, with scripts off."""

import os
import shutil
from pathlib import Path

import pytest
import riffle
from selenium import webdriver
from selenium.webdriver.common.by import By
from support.made_logs import make_log

LONG = "a_name_with_no_place_to_break_" * 4
LAYOUT = """
const all = (selector) => [...document.querySelectorAll(selector)];
const width = (element) => element.getBoundingClientRect().width;
const page = document.documentElement;
return {
  window: window.innerWidth,
  overflow: page.scrollWidth - page.clientWidth,
  images: all("img").map((image) => [image.naturalWidth > 0, width(image)]),
  links: all("nav a").map((a) => width(a) > 0 && document.querySelector(a.hash) !== null),
  hiding: all(".table div").filter((box) => box.scrollHeight > box.clientHeight + 1)
    .map((box) => box.parentElement.querySelector("figcaption").innerText),
  unreachable: all("figure div").filter((box) => box.scrollWidth > box.clientWidth
    && (getComputedStyle(box).overflowX !== "auto" || box.tabIndex < 0)).length,
  fetched: performance.getEntriesByType("resource").length,
};
"""


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    for cost, name in enumerate(["gt", "mine", LONG], start=1):
        for size in range(11):
            for seed in (1, 2):
                path, costs = folder / f"{cost}-{size}-{seed}.h5", [cost * seed] * (9 + seed)
                make_log(path, costs, strategy=name, seed=seed, config=f"size = {size}")
    return riffle.open_runs(folder).report(folder / "report.html", title=LONG)


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    firefox, driver = shutil.which("firefox"), shutil.which("geckodriver")
    assert firefox and driver, "run this through scripts/env, which has Firefox"
    options = webdriver.FirefoxOptions()
    options.add_argument("--headless")
    options.binary_location = str(Path(firefox).resolve())
    options.set_preference("javascript.enabled", False)
    options.set_preference("network.dns.disabled", True)
    # Firefox loads GTK by name, and would miss the environment's.
    libraries = str(Path(driver).parents[1] / "lib")
    home = str(tmp_path_factory.mktemp("home"))
    env = {**os.environ, "LD_LIBRARY_PATH": libraries, "HOME": home}
    with webdriver.Firefox(options, webdriver.FirefoxService(driver, env=env)) as started:
        yield started


@pytest.mark.parametrize("width", [360, 800, 1600])
def test_the_page_fits_and_hides_nothing_without_saying_so(report, browser, width):
    # A frame, since no window gets as narrow as a phone.
    frame = report.with_name(f"{width}.html")
    frame.write_text(f'<iframe src="report.html" width="{width}" height="900"></iframe>')
    browser.get(frame.as_uri())
    browser.switch_to.frame(browser.find_element(By.TAG_NAME, "iframe"))
    found = browser.execute_script(LAYOUT)

    assert (found["window"], found["overflow"]) == (width, 0)
    assert (found["unreachable"], found["fetched"]) == (0, 0)
    assert len(found["images"]) > 3
    assert all(drawn and across >= 500 for drawn, across in found["images"])
    assert found["links"] and all(found["links"])
    assert found["hiding"] and all("it has 33 rows" in caption for caption in found["hiding"])

    listing = browser.find_element(By.CSS_SELECTOR, "details pre")
    assert not listing.is_displayed()
    browser.find_element(By.TAG_NAME, "summary").click()
    assert listing.is_displayed()
