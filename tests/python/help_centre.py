"""The demo help centre in a temporary folder, and a chat endpoint on loopback that does as a test says."""

import json
import re
import shutil
import subprocess
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
import yaml
from labelling import Shop
from user_project import REPO

DEMO = REPO / "examples/help_centre"
LEFT_BY_A_BUILD = shutil.ignore_patterns("target", "logs", "dbt_packages", "eval_sets", "*.duckdb", ".evalstrata_cache")


class HelpCentre(Shop):
    @classmethod
    def of_demo(cls, path):
        shutil.copytree(DEMO, path, ignore=LEFT_BY_A_BUILD)
        centre = cls(path)
        centre.database = path / "help_centre.duckdb"
        centre.write("packages.yml", yaml.safe_dump({"packages": [{"local": str(REPO)}]}))
        (path / "dbt_packages").mkdir()
        (path / "dbt_packages/evalstrata").symlink_to(REPO)
        return centre

    def list_classes(self, *classes, **settings):
        listed = [{"desc": "A situation.", **each} for each in classes]
        self.write("classes.yaml", yaml.safe_dump({**settings, "classes": listed}))

    def edit(self, name, old, new):
        text = (self.path / name).read_text()
        assert old in text
        self.write(name, text.replace(old, new))

    def cases(self, class_id):
        return json.loads((self.path / f"classes/{class_id}.json").read_text()).get("cases", [])

    def ids(self, class_id, saying=""):
        return {case["case_id"] for case in self.cases(class_id) if saying in json.dumps(case)}

    def failing(self):
        return set(re.findall(r"s_[0-9a-f]{12}", self.cli("classes", "verify").expect(1).output))

    def generate(self, server, *options):
        return self.cli("classes", "generate", "--endpoint", server.url, "--model", "echo", *options)

    def commit(self, day):
        when = {"GIT_AUTHOR_DATE": f"{day}T12:00:00Z", "GIT_COMMITTER_DATE": f"{day}T12:00:00Z"}
        git = ["git", "-C", self.path, "-c", "user.name=Test", "-c", "user.email=test@example.com"]
        for command in (["init", "-q"], ["add", "docs"], ["commit", "-qm", "Edit"]):
            subprocess.run([shutil.which("git"), *git[1:], *command], env=when, check=True)


@pytest.fixture(name="demo")
def demo_fixture(tmp_path):
    return HelpCentre.of_demo(tmp_path / "help")


@pytest.fixture(name="pages")
def pages_fixture(tmp_path):
    """Only the pages: no dbt project, and no stored cases."""
    shutil.copytree(DEMO / "docs", tmp_path / "help/docs")
    return HelpCentre(tmp_path / "help")


def question_about(prompt):
    """The passages' longer words, backwards, which retrieve them without being a copy."""
    passages = re.findall(r'"""\n(.*?)\n"""', prompt, re.S)
    return " ".join(f"What about {' '.join(re.findall('[a-z]{4,}', each.lower())[8::-1])}?" for each in passages)


def completion(text, finish_reason="stop"):
    choice = {"index": 0, "message": {"role": "assistant", "content": text}, "finish_reason": finish_reason}
    return 200, json.dumps({"choices": [choice], "usage": {"prompt_tokens": 100, "completion_tokens": 10}})


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append((str(self.headers), body))
        planned = self.server.script.pop(0) if self.server.script else None
        if planned == "hang":
            self.server.closing.wait()
            return
        status, text = planned or completion(self.server.reply(body["messages"][0]["content"]))
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Retry-After-Ms", "1")
        self.send_header("Location", "/elsewhere")
        self.end_headers()
        with suppress(ConnectionError):
            self.wfile.write(text.encode())

    def log_message(self, *arguments):
        pass


@contextmanager
def endpoint(*script, reply=question_about):
    """`script` has a status and body, "hang" or None for each of the first requests. None is a good reply."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.script, server.reply, server.requests, server.closing = list(script), reply, [], threading.Event()
        server.url = f"http://127.0.0.1:{server.server_port}/v1"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server
        finally:
            server.closing.set()
            server.shutdown()
