"""A real Chromium, opening a page from disk."""

import json
import os
import shutil
from contextlib import contextmanager

from selenium import webdriver

LAPTOP, PHONE = 1280, 375
QUIET = [
    "--headless",
    "--disable-gpu",
    "--disable-dev-shm-usage",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND",
]


@contextmanager
def chromium():
    program, driver = shutil.which("chromium"), shutil.which("chromedriver")
    if not (program and driver):
        raise RuntimeError("Chromium is missing. On Debian: apt-get install chromium chromium-driver")
    options = webdriver.ChromeOptions()
    options.binary_location = program
    for flag in QUIET + ["--no-sandbox"] * (os.geteuid() == 0):  # as root it starts no other way
        options.add_argument(flag)
    options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as started:
        yield Browser(started)


class Browser:
    def __init__(self, driver):
        self.driver = driver

    def open(self, path, width=LAPTOP):
        """Returns the console's errors, and every request besides the page itself."""
        screen = {"width": width, "height": 800, "deviceScaleFactor": 1, "mobile": False}
        self.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", screen)
        self.driver.get("about:blank")
        self.driver.get_log("performance")
        self.driver.get(path.as_uri())
        events = [json.loads(entry["message"])["message"] for entry in self.driver.get_log("performance")]
        urls = [e["params"]["request"]["url"] for e in events if e["method"] == "Network.requestWillBeSent"]
        assert path.as_uri() in urls, "requests are not being recorded"
        errors = [entry["message"] for entry in self.driver.get_log("browser") if entry["level"] != "INFO"]
        return errors + [url for url in urls if url != path.as_uri() and not url.startswith("data:")]

    def value(self, expression):
        return self.driver.execute_script(f"return {expression}")

    def texts(self, selector):
        return self.value(f"[...document.querySelectorAll({json.dumps(selector)})].map(found => found.textContent)")

    def unfold(self):
        self.value("document.querySelectorAll('details').forEach(fold => fold.open = true)")
