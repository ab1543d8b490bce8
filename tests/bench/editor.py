"""Types a rule into `allot lsp`, and times each completion and the findings after each pause."""

import json
import subprocess
import time

TYPED = "helpers.job_args_match"


def measure(command, rules, folder):
    """Returns the seconds of each completion, and of each set of findings. Both count from the keystroke."""
    (folder / "allot.yml").write_text(json.dumps({"version": 1, "rules": [str(path.resolve()) for path in rules]}))
    path = folder / "edited.yml"
    largest = max(rules, key=lambda path: path.stat().st_size)
    site = (folder / "allot.yml").read_text().replace(str(largest.resolve()), path.name)
    (folder / "allot.yml").write_text(site)
    above, below = f"\n{largest.read_text()}".split("\ntools:\n", 1)
    above += "\ntools:\n  typed:\n    rules:\n      - if: "
    path.write_text(above + "true\n" + below)
    with subprocess.Popen([*command, "lsp"], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:

        def send(method, **keys):
            body = json.dumps({"jsonrpc": "2.0", "method": method, **keys}).encode()
            server.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
            server.stdin.flush()

        def wait_for(is_wanted):
            while True:
                length, _ = int(server.stdout.readline().split()[1]), server.stdout.readline()
                if is_wanted(message := json.loads(server.stdout.read(length))):
                    return message

        def has_findings(version):
            return lambda message: message.get("params", {}).get("version") == version

        document = {"uri": path.as_uri(), "version": 0}
        send("textDocument/didOpen", params={"textDocument": {**document, "text": path.read_text()}})
        wait_for(has_findings(0))
        completions, findings = [], []
        for count in range(1, len(TYPED)):
            changes = [{"text": f"{above}{TYPED[:count]}\n{below}"}]
            position = {"line": above.count("\n"), "character": len("      - if: ") + count}
            started = time.perf_counter()
            send(
                "textDocument/didChange",
                params={"textDocument": {**document, "version": count}, "contentChanges": changes},
            )
            send("textDocument/completion", id=count, params={"textDocument": document, "position": position})
            assert wait_for(lambda message: "id" in message)["result"]["items"]
            completions.append(time.perf_counter() - started)
            wait_for(has_findings(count))
            findings.append(time.perf_counter() - started)
        server.stdin.close()
    return completions, findings
