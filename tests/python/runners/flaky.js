// An assistant that echoes, except for one request on its first try.
let hasFailed = false;

module.exports = class {
  id() {
    return "flaky";
  }

  async callApi(prompt) {
    if (prompt !== "@SUM(A1)" || hasFailed) return { output: prompt };
    hasFailed = true;
    return { error: "timed out" };
  }
};
