"""What the tests ask of a browser. Each subclass supplies `send` for these WebDriver commands."""

import itertools
import time

PATIENCE = 120
VISITS = itertools.count()
DOWN, END, HOME, ESCAPE, TAB, CONTROL = "\ue015", "\ue010", "\ue011", "\ue00c", "\ue004", "\ue009"
WIDE, NARROW, HEIGHT = 1280, 400, 600
# Each is in both protocols: its path for ChromeDriver, and its name for Marionette.
NAVIGATE = "/url", "Navigate"
BACK = "/back", "Back"
REFRESH = "/refresh", "Refresh"
EXECUTE = "/execute/sync", "ExecuteScript"
ACT = "/actions", "PerformActions"
FIND = "/element", "FindElement"
CLICK = "/element/{id}/click", "ElementClick"


class Browser:
    path = None

    def open(self, path, address=""):
        """A query of its own makes the browser load the page afresh."""
        self.travel(NAVIGATE, url=f"{path.as_uri()}?{next(VISITS)}{address}")
        self.path = path
        self.evaluate("window.addEventListener('error', ({message}) => window.failure = message)")

    def travel(self, command, **parameters):
        """Firefox may answer such a command while the old page is still there."""
        visit = ("document.readyState === 'complete' && "
                 "[window.performance.timeOrigin, location.href]")
        before = self.evaluate(visit)
        self.send(command, **parameters)
        deadline = time.monotonic() + PATIENCE
        while self.evaluate(visit) in (before, False, None):
            assert time.monotonic() < deadline, "the page did not load"
            time.sleep(0.05)
        self.await_frame()

    def go(self, address):
        """Within the open page."""
        self.evaluate("location.hash = arguments[0]", address)
        self.await_frame()

    def evaluate(self, expression, *arguments):
        return self.send(EXECUTE, script=f"return {expression}", args=arguments)

    def await_frame(self):
        """Events such as a resize come before the next frame."""
        self.evaluate("new Promise((done) => window.requestAnimationFrame(() => done()))")

    def each(self, selector, expression):
        return self.evaluate(
            f"[...document.querySelectorAll(arguments[0])].map((it) => {expression})", selector)

    def texts(self, selector):
        return self.each(selector, "it.textContent")

    def boxes(self, selector):
        return self.each(selector, "it.getBoundingClientRect().toJSON()")

    def press(self, keys, holding=""):
        strokes = [(kind, key) for key in keys for kind in ("keyDown", "keyUp")]
        if holding:
            strokes = [("keyDown", holding), *strokes, ("keyUp", holding)]
        self.send(ACT, actions=[{"type": "key", "id": "keys", "actions": [
            {"type": kind, "value": key} for kind, key in strokes]}])

    def click(self, selector):
        (element,) = self.send(FIND, using="css selector", value=selector).values()
        self.send(CLICK, id=element)

    def complaints(self):
        return self.evaluate("window.failure ? [window.failure] : []")
