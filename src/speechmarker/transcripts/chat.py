"""TalkBank's CHAT. rustling divides the file into utterances and tiers; the codes within a tier are read here."""

import re
from difflib import SequenceMatcher
from functools import lru_cache

from speechmarker.errors import InputError
from speechmarker.spans import Span
from speechmarker.transcripts.model import Codes, Transcript, Utterance, Word
from speechmarker.transcripts.mor import read_mor, tag_style
from speechmarker.transcripts.prose import FILLER, TIMED_PAUSE, pause_seconds

_PIECE = re.compile(
    rf"""(?P<bullet>(?:[\x15•][^\x15•]{{0,300}}?)?(?P<start>\d{{1,9}})_(?P<end>\d{{1,9}})-?(?:[\x15•]|$))|\x15[^\x15]{{0,300}}\x15
    |\[(?P<code>[^\[\]]*)\]|(?P<pause>{TIMED_PAUSE})|\+[<,^+"](?![./])
    |(?P<punctuation>\+[^\s\w\[\x15>]+|[.?!,;。？！，])|(?P<open><)|(?P<close>>)
    |(?P<word>(?:[A-Z]\.){{2,}}|[^\s<>‹\[\]\x15•.?!,;。？！，]+)""",
    re.X,
)
_NO_TAB = re.compile(r"\n([*%][^\s:]+):(?!\t) *")
_CONTINUATION = re.compile(r"\n(?![*%@])[ \t]*")
_RETRACING_CODES = {"/", "//", "///", "/-", "/?", "e"}
# Sound changes between ↫, a form or language after @, a tag after $, and all marks of prosody and shortening.
_NOT_SPELLING = re.compile(r"↫[^↫]*↫|[@$].*|[^\w'+\u0300-\u036f-]|[ʔʕˈˌ]")


def read_chat(text: str) -> Transcript:
    from rustling.chat import CHAT

    # Editors turn the tab after a tier's name, and the one that continues a line, into spaces.
    tidy = _CONTINUATION.sub(" ", _NO_TAB.sub("\n\\1:\t", "\n" + text.strip())).strip()
    try:
        found = CHAT.from_strs([tidy + "\n"], parallel=False, strict=False, mor_tier=None, gra_tier=None).utterances()
    except ValueError as error:
        raise InputError(f"is not valid CHAT ({error}). Run CLAN's CHECK on it.") from None
    tiers = [(each.participant, each.tiers or {}) for each in found if each.participant]
    if len(tiers) != f"\n{tidy}".count("\n*") or not (tiers or "@" in text or not text.strip()):
        raise InputError("has lines that are not CHAT. Start each utterance with a speaker, as in `*PAR:`.")
    style = tag_style([lines["%mor"] for _, lines in tiers if "%mor" in lines])
    utterances, n_misaligned = [], 0
    for speaker, lines in tiers:
        utterance = read_main_tier(speaker, lines[speaker])
        if "%wor" in lines:
            utterance = utterance._replace(words=_with_times(utterance.words, lines["%wor"]))
        if "%mor" in lines and style:
            tokens = read_mor(lines["%mor"], lines.get("%gra", ""), utterance.words, style)
            n_misaligned += any(token.word is None for token in tokens)
            utterance = utterance._replace(tokens=tokens)
        utterances.append(utterance)
    notes = [(f"{n_misaligned} %mor tier(s) do not line up with their words", "their tags are counted as they stand")]
    has_par = any(speaker == "PAR" for speaker, _ in tiers) or re.search(r"(?m)^@Participants:.*\bPAR\b", tidy)
    return Transcript(tuple(utterances), style, "PAR" if has_par else None, notes=tuple(notes if n_misaligned else ()))


def read_main_tier(speaker: str, line: str) -> Utterance:
    words: list[Word] = []
    spans: list[Span] = []
    pauses: list[tuple[int, float | None]] = []
    group_starts: list[int] = []
    codes: list[str] = []
    with_errors: list[int] = []
    scope = 0  # a code applies to the words from here on: the last word, or the last <group>
    for piece in _PIECE.finditer(line):
        kind = piece.lastgroup
        if kind == "word":
            scope = len(words)
            words += _word(piece[0])
        elif kind == "code":
            codes.append(code := piece["code"].strip())
            if code in _RETRACING_CODES:
                words[scope:] = [word._replace(counted=False) for word in words[scope:]]
            elif code.startswith("*"):
                with_errors.append(scope)
            elif code.startswith(": "):
                words[scope:] = [word for spelling in code[2:].split() for word in _word(spelling)]
            elif times := re.fullmatch(r"x ?(\d\d?)", code):
                words[scope:scope] = [word._replace(counted=False) for word in words[scope:][:50]] * (int(times[1]) - 1)
        elif kind == "punctuation" and words:
            words[-1] = words[-1]._replace(after=piece[0][-1])
        elif kind == "open":
            group_starts.append(len(words))
        elif kind == "close" and group_starts:
            scope = group_starts.pop()
        elif kind == "pause":
            pauses.append((len(words), pause_seconds(piece)))
        elif kind == "bullet":
            spans.append((int(piece["start"]) / 1000, int(piece["end"]) / 1000))
    n_errors = sum(words[index].counted for index in with_errors if index < len(words))
    postcodes = frozenset(code[1:].strip() for code in codes if code.startswith("+"))
    marked = Codes(codes.count("//"), codes.count("/"), n_errors, postcodes)
    return Utterance(speaker, tuple(words), tuple(spans), tuple(pauses), codes=marked)


@lru_cache(maxsize=2**16)
def _word(written: str) -> tuple[Word, ...]:
    """One word, or none for an event, an omitted word or a bare symbol."""
    text = re.sub(r"[+_]", "-", _NOT_SPELLING.sub("", written.replace("’", "'"))).strip("-")
    if not text or written.startswith(("0", "&=", "&*", "&{", "&}")):
        return ()
    if text in ("xxx", "yyy", "www", "xx", "yy"):
        return (Word("", "unintelligible", False),)
    is_filler = written.startswith("&-") or written.endswith("@fp") or (text != "啊" and FILLER.fullmatch(text))
    if written.startswith("&"):
        return (Word(text, "filler" if is_filler and not written.startswith("&+") else "fragment", False),)
    return (Word(text, "filler" if is_filler else "word"),)


def _with_times(words: tuple[Word, ...], wor_tier: str) -> tuple[Word, ...]:
    timed: list[Word] = []
    for piece in _PIECE.finditer(wor_tier):
        if piece.lastgroup == "word":
            timed += _word(piece[0])
        elif piece.lastgroup == "bullet" and timed:
            timed[-1] = timed[-1]._replace(start=int(piece["start"]) / 1000, end=int(piece["end"]) / 1000)
    result = list(words)
    matcher = SequenceMatcher(None, [word.text.casefold() for word in words], [word.text.casefold() for word in timed])
    for _, first, last, first_timed, last_timed in matcher.get_opcodes():
        if last - first == last_timed - first_timed:
            for index, source in zip(range(first, last), timed[first_timed:last_timed], strict=True):
                result[index] = words[index]._replace(start=source.start, end=source.end)
    return tuple(result)
