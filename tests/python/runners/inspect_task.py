"""Runs dataset.jsonl through Inspect with scripted models. Prints the .eval log's path, and also writes log.json."""

import anyio
from inspect_ai import Task, eval
from inspect_ai.dataset import json_dataset
from inspect_ai.log import read_eval_log, write_eval_log
from inspect_ai.model import ModelOutput, ModelUsage, get_model
from inspect_ai.scorer import Score, mean, model_graded_qa, scorer
from inspect_ai.solver import generate, solver, system_message
from inspect_ai.util import time_limit


def reply(text):
    output = ModelOutput.from_content("mockllm", text)
    output.usage = ModelUsage()  # otherwise Inspect fetches a tokenizer
    return output


def echo(messages, *_):
    return reply(f"{messages[0].text}|{messages[-1].text}")


def grade(messages, *_):
    asked = messages[-1].text
    return reply("no grade" if "Expected: 007" in asked else "GRADE: I" if "Expected: =1+1" in asked else "GRADE: C")


@solver
def mishaps():
    async def solve(state, generate):
        if state.epoch == 2 and state.messages[-1].text == "@SUM(A1)":
            raise RuntimeError("the assistant is down")
        if state.messages[-1].text.startswith("<r>"):
            with time_limit(0.01):
                await anyio.sleep(60)
        return state

    return solve


@scorer(metrics=[mean()])
def closeness():
    async def score(state, target):
        return Score(value=0.75)

    return score


task = Task(
    dataset=json_dataset("dataset.jsonl"),
    solver=[system_message("{context}"), mishaps(), generate()],
    scorer=[model_graded_qa(model=get_model("mockllm/grader", custom_outputs=grade)), closeness()],
)
model = get_model("mockllm/model", custom_outputs=echo)
(log,) = eval(task, model=model, epochs=2, fail_on_error=False, display="none", log_dir="inspect_logs")
write_eval_log(read_eval_log(log.location), "log.json", format="json")
print(log.location)
