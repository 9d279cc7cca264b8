"""Texts on which trigram implementations tend to disagree."""

import unicodedata

from hypothesis import strategies as st

AWKWARD_PAIRS = [
    ("John Smith", "Jon Smith"),
    ("John Smith", "Smith, John"),
    ("José García", "Jose Garcia"),
    ("Jose\u0301 Garci\u0301a", "José García"),
    ("İbrahim IŞIK", "ibrahim ışık"),
    ("Strauß", "STRAUẞ"),
    ("Strauß", "STRAUSS"),
    ("ΟΔΥΣΣΕΑΣ", "οδυσσεας"),
    ("ΟΔΥΣΣΕΑΣ", "οδυσσεασ"),
    ("कृष्ण शर्मा", "कृष्णा शर्मा"),
    ("山田 太郎", "山田\u3000太郎"),
    ("𠮷田 太郎", "𠮷田 次郎"),
    ("flat ١٢٣", "flat ١٢٤"),
    ("x² ½ Ⅷ Ⓐ", "x ⅷ ⓐ"),
    ("o'neil_smith", "O Neil-Smith"),
    ("  anna   maria  del rio ", "anna\tmaria\ndel rio"),
    ("aaaaaaa aaa", "aaa"),
    ("100% a\\b", "100 a b"),
    ("abc", "abc d"),
    ("ab", "ab c"),  # exactly 3/5
    ("", ""),
    ("?!", "?!"),
]

# Few letters, so that texts overlap and scores land on and around thresholds.
_characters = st.sampled_from("aaabbncAN    -'_1éÉİIiıßẞΣσς\u0301\u093f\u094dक山𠮷١²")
_texts = st.text(_characters, max_size=24)


@st.composite
def related_texts(draw):
    """A text and some edits of it."""
    original = draw(_texts)
    edits = draw(st.lists(st.tuples(st.integers(0, 24), st.integers(0, 3), st.text(_characters, max_size=3))))
    return [original, *(original[:at] + new + original[at + cut :] for at, cut, new in edits[:8])]


def every_character(keep=lambda character: True):
    """Each assigned character in some text, between letters, so that its class changes the trigram count.

    Caseless letters, most of them ideographs, are all treated alike, so a sample stands for them.
    """
    categories = {chr(code): unicodedata.category(chr(code)) for code in range(1, 0x20000)}
    characters = [
        character
        for character, category in categories.items()
        if category not in {"Cn", "Co", "Cs"} and (category != "Lo" or ord(character) % 32 == 0) and keep(character)
    ]
    return ["x " + "q".join(characters[start : start + 30]) + "q" for start in range(0, len(characters), 30)]
