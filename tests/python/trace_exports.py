"""One generated conversation, as each tool exports it. The OTLP spans go through the real SDK and protobuf."""

import json
from datetime import UTC, datetime, timedelta

from google.protobuf.json_format import MessageToDict
from opentelemetry.exporter.otlp.proto.common.trace_encoder import encode_spans
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter
from opentelemetry.trace import set_span_in_context

START = datetime(2026, 3, 5, 14, 30)
SYSTEM = {"role": "system", "content": "Be brief."}
TURNS = [("Where is order 007?", "It left today."), ("[1] Can I return it?", "Within 30 days."), ("42", "Pardon?")]
DOCUMENTS = [{"id": "d1", "text": "Returns take 30 days.", "score": 0.5}, {"id": "d2", "score": 0.25}]


def chat(turn):
    """What the assistant had before it at a turn, from 1."""
    said = [
        {"role": role, "content": text}
        for pair in TURNS
        for role, text in zip(("user", "assistant"), pair, strict=True)
    ]
    return [SYSTEM, *said[: 2 * turn - 1]]


def steps(turn):
    """A trace's model calls, as input and output. The second is a guardrail, which quotes the reply."""
    reply = TURNS[turn - 1][1]
    return [(chat(turn), reply), ([{"role": "user", "content": f"Safe? {TURNS[turn - 1][0]} {reply}"}], "safe")]


def otlp(attributes_of, user="007"):
    """`attributes_of(turn, user)` gives those of the root, then of each child. A batch per turn, the last first."""
    batches = []
    for turn in (3, 2, 1):
        exporter, provider = InMemorySpanExporter(), TracerProvider(shutdown_on_exit=False)
        provider.add_span_processor(SimpleSpanProcessor(exporter))
        tracer = provider.get_tracer("shop")
        began = int((START + timedelta(minutes=turn - 1)).replace(tzinfo=UTC).timestamp()) * 10**9
        first, *children = attributes_of(turn, user)
        root = tracer.start_span("turn", attributes=first, start_time=began)
        for number, attributes in enumerate(children, 1):
            tracer.start_span(
                "step", set_span_in_context(root), attributes=attributes, start_time=began + number * 10**6
            ).end()
        root.end()
        batches.append(MessageToDict(encode_spans(exporter.get_finished_spans())))
    return batches


def genai(turn, user, encode=json.dumps):
    def parts(messages):
        return encode([{"role": m["role"], "parts": [{"type": "text", "content": m["content"]}]} for m in messages])

    def said(text):
        return parts([{"role": "assistant", "content": text}])

    (sent, reply), (checked, verdict) = steps(turn)
    return [
        {"gen_ai.conversation.id": "s1", "user.id": user, "gen_ai.output.messages": said(reply)},
        {
            "gen_ai.retrieval.documents": encode(
                [{"content" if k == "text" else k: v for k, v in d.items()} for d in DOCUMENTS]
            )
        },
        {
            "gen_ai.system_instructions": encode([{"type": "text", "content": SYSTEM["content"]}]),
            "gen_ai.input.messages": parts(sent[1:]),
            "gen_ai.output.messages": said(reply),
        },
        {"gen_ai.input.messages": parts(checked), "gen_ai.output.messages": said(verdict)},
    ]


def nested_openinference(turn, user):
    def messages(listed):
        return [{f"message.{key}": value for key, value in message.items()} for message in listed]

    text, reply = TURNS[turn - 1]
    found = [{f"document.{'content' if k == 'text' else k}": v for k, v in d.items()} for d in DOCUMENTS]
    return [
        {
            "session.id": "s1",
            "user.id": user,
            "input.value": text,
            "output.value": reply,
            "metadata": '{"intent": "a"}',
        },
        {"input.value": "a search query", "retrieval.documents": found},
        *(
            {
                "llm.input_messages": messages(sent),
                "llm.output_messages": messages([{"role": "assistant", "content": out}]),
            }
            for sent, out in steps(turn)
        ),
    ]


def flat_openinference(turn, user):
    def flat(key, value):
        if not isinstance(value, list):
            return {key: value}
        return {f"{key}.{n}.{field}": each for n, item in enumerate(value) for field, each in item.items()}

    return [
        {k: v for pair in span.items() for k, v in flat(*pair).items()} for span in nested_openinference(turn, user)
    ]


def _spans(attributes_of, user):
    for turn in (3, 1, 2):
        for number, attributes in enumerate(attributes_of(turn, user)):
            time = START + timedelta(minutes=turn - 1, seconds=number)
            yield f"t{turn}", f"{turn}{number}", f"{turn}0" if number else None, time, attributes


def phoenix_frame(user):
    return [
        {
            "context.trace_id": trace,
            "context.span_id": span,
            "parent_id": parent,
            "start_time": time.replace(tzinfo=UTC),
        }
        | {f"attributes.{key}": value for key, value in attributes.items()}
        for trace, span, parent, time, attributes in _spans(nested_openinference, user)
    ]


def phoenix_rest(user):
    return [
        {
            "context": {"trace_id": trace, "span_id": span},
            "parent_id": parent,
            "start_time": f"{time.isoformat()}+00:00",
            "attributes": attributes,
        }
        for trace, span, parent, time, attributes in _spans(flat_openinference, user)
    ]


def langfuse(user):
    def observations(turn, user):
        text, reply = TURNS[turn - 1]
        return [
            {"type": "SPAN", "input": json.dumps({"args": [text], "kwargs": {}}), "output": reply},
            {"type": "RETRIEVER", "input": "", "output": json.dumps(DOCUMENTS)},
            *(
                {
                    "type": "GENERATION",
                    "input": json.dumps(sent),
                    "output": json.dumps({"role": "assistant", "content": out}),
                }
                for sent, out in steps(turn)
            ),
        ]

    return [
        {"id": span, "trace_id": trace, "parent_observation_id": parent or "", "start_time": f"{time}.000000"}
        | {"session_id": "s1", "user_id": user, "metadata": {"intent": "a"}, **fields}
        for trace, span, parent, time, fields in _spans(observations, user)
    ]


def whole_chat():
    return [*chat(3), {"role": "assistant", "content": TURNS[2][1]}]


def chats(user):
    return [{"conversation_id": "s1", "created_at": str(START), "user_id": user, "messages": whole_chat()}]


def message_rows(user):
    return [
        {"session_id": "s1", "sent_at": str(START + timedelta(seconds=n)), "user_id": user, **message}
        for n, message in enumerate(whole_chat())
    ][::-1]
