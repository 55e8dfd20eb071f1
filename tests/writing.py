"""Transcripts for the tests, written in each format from (speaker, start, end, text)."""

import json


def chat(*lines, diagnosis="Control"):
    header = ["@UTF8", "@Begin", "@Languages:\teng", "@Participants:\tPAR Participant, INV Investigator"]
    header.append(f"@ID:\teng|test|PAR|70;|female|{diagnosis}||Participant|29||")
    return "\n".join([*header, *(line.replace("•", "\x15") for line in lines), "@End", ""])


def by_speaker(rows):
    return {speaker: [row[1:] for row in rows if row[0] == speaker] for speaker, *_ in rows}


def textgrid(rows):
    tiers, last = by_speaker(rows), max(row[2] for row in rows)
    lines = ['File type = "ooTextFile"', 'Object class = "TextGrid"', "", 0, last, "<exists>", len(tiers)]
    for name, intervals in tiers.items():
        lines += ['"IntervalTier"', f'"{name}"', 0, last, len(intervals)]
        lines += [part for start, end, text in intervals for part in (start, end, f'"{text}"')]
    return "\n".join(map(str, lines)) + "\n"


def elan(rows):
    times = sorted({round(1000 * time) for row in rows for time in row[1:3]})
    slots = "".join(f'<TIME_SLOT TIME_SLOT_ID="t{time}" TIME_VALUE="{time}"/>' for time in times)
    tiers = ""
    for name, intervals in by_speaker(rows).items():
        tiers += f'<TIER TIER_ID="{name}" LINGUISTIC_TYPE_REF="u">'
        for start, end, text in intervals:
            tiers += (
                f'<ANNOTATION><ALIGNABLE_ANNOTATION ANNOTATION_ID="{name}{start}" '
                f'TIME_SLOT_REF1="t{round(1000 * start)}" '
                f'TIME_SLOT_REF2="t{round(1000 * end)}"><ANNOTATION_VALUE>{text}</ANNOTATION_VALUE>'
                "</ALIGNABLE_ANNOTATION></ANNOTATION>"
            )
        tiers += "</TIER>"
    return f"<ANNOTATION_DOCUMENT><TIME_ORDER>{slots}</TIME_ORDER>{tiers}</ANNOTATION_DOCUMENT>"


def srt(rows):
    cues = (
        f"{n}\n00:00:{a:06.3f} --> 00:00:{b:06.3f}".replace(".", ",") + f"\n{who}: {text}\n"
        for n, (who, a, b, text) in enumerate(rows, 1)
    )
    return "\n".join(cues)


def vtt(rows):
    cues = (f"cue-{a}\n00:{a:06.3f} --> 00:{b:06.3f} align:start\n<v {who}>{text}</v>\n" for who, a, b, text in rows)
    return "\n".join(["WEBVTT\n", *cues, "NOTE seen at the memory clinic\n"])


def whisper(rows):
    return json.dumps({"segments": [dict(zip(("speaker", "start", "end", "text"), row, strict=True)) for row in rows]})


def timed_chat(rows):
    return chat(*(f"*{who}:\t{text} •{round(1000 * a)}_{round(1000 * b)}•" for who, a, b, text in rows))


def plain(rows):
    return "".join(f"{who}: {text}\n" for who, _, _, text in rows)


WRITERS = {
    ".cha": timed_chat,
    ".TextGrid": textgrid,
    ".eaf": elan,
    ".srt": srt,
    ".vtt": vtt,
    ".json": whisper,
    ".txt": plain,
}
