"""Chromium, through ChromeDriver. It can look up no host."""

import json
import os
import re
import shutil
import subprocess
import urllib.request

from browser import HEIGHT, PATIENCE, Browser

FLAGS = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync",
         "--disable-background-networking", "--disable-component-update", "--disable-dev-shm-usage",
         "--host-resolver-rules=MAP * ~NOTFOUND"]


class Chromium(Browser):
    system_theme = "light"

    def __init__(self):
        self.driver = subprocess.Popen(["chromedriver", "--port=0"], stdout=subprocess.PIPE,
                                       text=True)
        started = (re.search(r"successfully on port (\d+)", line) for line in self.driver.stdout)
        self.address = f"http://127.0.0.1:{next(filter(None, started))[1]}/session"
        self.opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        flags = FLAGS + (["--no-sandbox"] if os.geteuid() == 0 else [])
        try:
            session = self.request("", capabilities={"alwaysMatch": {
                "goog:chromeOptions": {"binary": shutil.which("chromium"), "args": flags},
                "goog:loggingPrefs": {"browser": "ALL"}}})
        except OSError:
            self.driver.terminate()
            raise
        self.address += "/" + session["sessionId"]

    def request(self, path, method="POST", **body):
        data = json.dumps(body).encode() if method == "POST" else None
        request = urllib.request.Request(self.address + path, data, method=method)
        with self.opener.open(request, timeout=PATIENCE) as response:
            return json.load(response)["value"]

    def send(self, command, **parameters):
        return self.request(command[0].format(**parameters), **parameters)

    def resize(self, width, height=HEIGHT):
        self.request("/goog/cdp/execute", cmd="Emulation.setDeviceMetricsOverride", params={
            "width": width, "height": height, "deviceScaleFactor": 1, "mobile": False})
        self.await_frame()

    def complaints(self):
        return [entry["message"] for entry in self.request("/se/log", type="browser")]

    def close(self):
        self.request("", "DELETE")
        self.driver.terminate()
        self.driver.communicate()
