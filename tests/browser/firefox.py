"""Firefox, through the Marionette server within it. It can look up no host."""

import json
import os
import socket
import subprocess
import tempfile
import time
from pathlib import Path

from browser import HEIGHT, PATIENCE, Browser

PREFERENCES = {
    "marionette.port": 0,
    "network.dns.disabled": True,
    "network.trr.mode": 5,
    "network.proxy.type": 0,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "layout.css.prefers-color-scheme.content-override": 0,  # dark
    "toolkit.legacyUserProfileCustomizations.stylesheets": True,
    # These only save time.
    "fission.autostart": False,
    "dom.ipc.processPrelaunch.enabled": False,
    "browser.newtabpage.enabled": False,
    "ui.prefersReducedMotion": 1,
}
# Without its bars, the window can be as narrow as a phone.
WINDOW_STYLE = ":root { min-width: 0 !important } #navigator-toolbox { display: none }"


class Firefox(Browser):
    system_theme = "dark"

    def __init__(self):
        self.scratch = tempfile.TemporaryDirectory()
        profile = Path(self.scratch.name)
        (profile / "user.js").write_text("".join(
            f"user_pref({json.dumps(name)}, {json.dumps(value)});\n"
            for name, value in PREFERENCES.items()))
        (profile / "chrome").mkdir()
        (profile / "chrome/userChrome.css").write_text(WINDOW_STYLE)
        home = {"HOME": str(profile), "XDG_CACHE_HOME": str(profile)}
        self.process = subprocess.Popen(
            ["firefox-esr", "--headless", "--marionette", "--no-remote", "--profile", profile],
            env={**os.environ, **home}, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        try:
            self.connect(profile / "MarionetteActivePort")
        except (OSError, RuntimeError):
            self.process.kill()
            raise

    def connect(self, port_file):
        deadline = time.monotonic() + PATIENCE
        while not (port_file.exists() and port_file.read_text()):
            if self.process.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError("Firefox did not start")
            time.sleep(0.1)
        address = "127.0.0.1", int(port_file.read_text())
        with socket.create_connection(address, PATIENCE) as connection:
            self.stream = connection.makefile("rwb")
        self.receive()
        self.request("WebDriver:NewSession")

    def receive(self):
        """A message is its length, a colon, and JSON."""
        digits = b""
        while (byte := self.stream.read(1)).isdigit():
            digits += byte
        return json.loads(self.stream.read(int(digits)))

    def request(self, name, **parameters):
        message = json.dumps([0, 0, name, parameters]).encode()
        self.stream.write(b"%d:%s" % (len(message), message))
        self.stream.flush()
        _, _, error, result = self.receive()
        if error:
            raise RuntimeError(f"{name}: {error['message']}")
        return result and result.get("value")

    def send(self, command, **parameters):
        return self.request(f"WebDriver:{command[1]}", **parameters)

    def resize(self, width, height=HEIGHT):
        self.request("WebDriver:SetWindowRect", width=width, height=height)
        self.await_frame()

    def close(self):
        self.request("Marionette:Quit")
        self.stream.close()
        self.process.wait(PATIENCE)
        self.scratch.cleanup()
