prompts: ["{{ case.text }}", "{{ case.messages | dump }}"]
providers: [echo, {id: "file://flaky.js", label: flaky}]
defaultTest: {options: {provider: "file://grader.js"}}
tests: [file://tests.yaml]
