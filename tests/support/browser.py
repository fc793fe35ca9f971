"""Drives headless Chromium through its DevTools protocol, over a pipe and on local files only."""

import contextlib
import json
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

CHROMIUM = shutil.which("chromium")
_FLAGS = [
    "--headless",
    "--remote-debugging-pipe",
    "--disable-gpu",
    "--no-first-run",
    "--password-store=basic",
    # The browser itself must stay off the network too.
    "--disable-background-networking",
    "--disable-component-update",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND",
]
_NO_BUS = {"DBUS_SESSION_BUS_ADDRESS": "disabled:", "DBUS_SYSTEM_BUS_ADDRESS": "disabled:"}
_PROTOCOL_ON_STDIO = 'exec "$@" 3<&0 4>&1 </dev/null >&2'
_NOBODY = 65534


class Tab:
    def __init__(self, process, folder):
        self._process, self._file = process, folder / "page.html"
        self._unread, self._session, self._events = b"", {}, []
        target = self.call("Target.createTarget", url="about:blank")
        self._session = self.call("Target.attachToTarget", **target, flatten=True)
        for domain in ("Page", "Runtime", "Network", "Log"):
            self.call(f"{domain}.enable")

    def _receive(self):
        while b"\0" not in self._unread:
            chunk = self._process.stdout.read1()
            assert chunk, "Chromium has quit"
            self._unread += chunk
        text, self._unread = self._unread.split(b"\0", 1)
        message = json.loads(text)
        if "method" in message:
            self._events.append(message)
        return message

    def _seen(self, method):
        return [event["params"] for event in self._events if event["method"] == method]

    def call(self, method, **params):
        request = {"id": 1, "method": method, "params": params} | self._session
        self._process.stdin.write(json.dumps(request).encode() + b"\0")
        self._process.stdin.flush()
        while "id" not in (reply := self._receive()):
            pass
        assert "error" not in reply, reply
        return reply["result"]

    def open(self, html, scheme="light", width=1200, height=1400):
        self._file.write_text(html, encoding="utf-8")
        self._file.chmod(0o644)
        size = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
        self.call("Emulation.setDeviceMetricsOverride", **size)
        features = [{"name": "prefers-color-scheme", "value": scheme}]
        self.call("Emulation.setEmulatedMedia", features=features)
        self._events.clear()
        self.call("Page.navigate", url=self._file.as_uri())
        while not self._seen("Page.loadEventFired"):
            self._receive()

    def evaluate(self, expression):
        reply = self.call("Runtime.evaluate", expression=expression, returnByValue=True)
        assert "exceptionDetails" not in reply, reply
        return reply["result"].get("value")

    def each(self, selector, expression):
        """The expression's value for each element `e` that the selector finds."""
        found = f"document.querySelectorAll({json.dumps(selector)})"
        return self.evaluate(f"Array.from({found}, e => {expression})")

    def texts(self, selector):
        """Of the elements that a reader can see."""
        texts = self.each(selector, "e.checkVisibility() ? e.textContent : null")
        return [text for text in texts if text is not None]

    def box(self, selector):
        (box,) = self.each(selector, "e.getBoundingClientRect().toJSON()")
        return box

    def type(self, selector, text):
        self.each(selector, "(e.focus(), e.select())")
        self.call("Input.insertText", text=text)

    def mouse(self, action, x, y):
        """`action` is Moved, Pressed or Released."""
        button = {} if action == "Moved" else {"button": "left", "clickCount": 1}
        self.call("Input.dispatchMouseEvent", type=f"mouse{action}", x=x, y=y, **button)

    def trouble(self):
        """What the page has thrown, been blocked from, or asked for besides itself."""
        urls = [each["request"]["url"] for each in self._seen("Network.requestWillBeSent")]
        others = [url for url in urls if url != self._file.as_uri()]
        return self._seen("Runtime.exceptionThrown") + self._seen("Log.entryAdded") + others


@contextlib.contextmanager
def open_tab():
    with tempfile.TemporaryDirectory() as folder:
        # Chromium does not run as root with its sandbox.
        user = {}
        if os.geteuid() == 0:
            user = {"user": _NOBODY, "group": _NOBODY, "extra_groups": []}
            os.chown(folder, _NOBODY, _NOBODY)
        chromium = [CHROMIUM, *_FLAGS, f"--user-data-dir={folder}/profile"]
        with subprocess.Popen(
            ["sh", "-c", _PROTOCOL_ON_STDIO, "sh", *chromium],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            cwd=folder,
            env={"PATH": os.defpath, "HOME": folder} | _NO_BUS,
            **user,
        ) as process:
            # It quits when the pipe closes.
            yield Tab(process, Path(folder))
