// Stands in for the model behind llm-rubric: it fails one answer, breaks on another, and logs what it saw.
const fs = require("fs");

module.exports = class {
  id() {
    return "grader";
  }

  async callApi(prompt) {
    const asked = JSON.parse(prompt).at(-1).content;
    const [, output, rubric] = asked.match(/<Output>\n(.*)\n<\/Output>\n<Rubric>\n(.*)\n<\/Rubric>/s);
    fs.appendFileSync("graded.jsonl", JSON.stringify({ output, rubric }).replaceAll("\u2028", "\\u2028") + "\n");
    if (output === "007") return { error: "out of credit" };
    return { output: JSON.stringify({ pass: output !== "=1+1", reason: "as scripted" }) };
  }
};
